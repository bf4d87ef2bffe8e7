"""A project's members and invitations."""

from django.contrib import messages
from django.http import HttpResponse
from django.utils.translation import gettext as _

from projects.access import Level, has_level
from projects.operations import links, members
from projects.pages.common.base import Context, ProjectPage
from projects.pages.common.links import days_asked, show_link


class Members(ProjectPage):
    template = "projects/people/members.html"
    tab = "settings"

    def context(self) -> Context:
        is_owner = has_level(self.actor, self.project, Level.OWNER)
        return super().context() | {
            "is_owner": is_owner,
            "levels": Level.labels,
            "members": members.list_members(self.project),
            "links": links.open_links(self.actor, self.project) if is_owner else [],
        }

    def do_add(self) -> None:
        members.add_member(self.actor, self.project, self.field("username"), self.field("level"))

    def do_change(self) -> None:
        members.change_member(self.actor, self.project, self.row_id, self.field("level"))
        messages.success(self.request, _("The level is saved."))

    def do_remove(self) -> str | None:
        members.remove_member(self.actor, self.project, self.row_id)
        return self._home_if_outside()

    def do_remove_administrators(self) -> str | None:
        members.remove_administrators(self.actor, self.project)
        return self._home_if_outside()

    def do_invite(self) -> HttpResponse:
        made = links.invite_to_project(
            self.actor,
            self.project,
            self.field("level"),
            note=self.field("note"),
            days=days_asked(self),
        )
        return show_link(self, *made)

    def do_revoke(self) -> None:
        links.revoke_link(self.actor, self.project, self.row_id)

    def _home_if_outside(self) -> str | None:
        return None if has_level(self.actor, self.project, Level.VIEWER) else "/"
