"""A project's members, the site's users, and a person's own account."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.utils.translation import gettext as _

from projects.access import Level, has_level, visible_projects
from projects.http.responses import absolute
from projects.models import Link
from projects.operations import links, members, tokens, users
from projects.operations.passwords import change_password
from projects.pages.common.base import Context, Page, ProjectPage, number


class Members(ProjectPage):
    template = "projects/members.html"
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
        members.change_member(self.actor, self.project, self.row_id or 0, self.field("level"))
        messages.success(self.request, _("The level is saved."))

    def do_remove(self) -> str | None:
        members.remove_member(self.actor, self.project, self.row_id or 0)
        return self._home_if_outside()

    def do_remove_administrators(self) -> str | None:
        members.remove_administrators(self.actor, self.project)
        return self._home_if_outside()

    def do_invite(self) -> HttpResponse:
        made = links.invite_to_project(
            self.actor, self.project, self.field("level"), note=self.field("note"), days=_days(self)
        )
        return _show_link(self, *made)

    def do_revoke(self) -> None:
        links.revoke_link(self.actor, self.project, self.row_id or 0)

    def _home_if_outside(self) -> str | None:
        return None if has_level(self.actor, self.project, Level.VIEWER) else "/"


class Users(Page):
    template = "projects/users.html"

    def load(self) -> None:
        self.users = users.list_users(self.actor).order_by("-is_active", "username")

    def context(self) -> Context:
        return {"users": self.users, "links": links.open_links(self.actor, None)}

    def do_promote(self) -> None:
        users.update_user(self.actor, self.row_id or 0, administrator=True)

    def do_demote(self) -> str | None:
        user = users.update_user(self.actor, self.row_id or 0, administrator=False)
        return "/" if user == self.actor.user else None

    def do_deactivate(self) -> None:
        users.update_user(self.actor, self.row_id or 0, active=False)

    def do_reactivate(self) -> None:
        users.update_user(self.actor, self.row_id or 0, active=True)

    def do_reset(self) -> HttpResponse:
        return _show_link(self, *links.offer_reset(self.actor, self.row_id or 0))

    def do_invite(self) -> HttpResponse:
        administrator = "administrator" in self.typed
        made = links.invite_to_site(
            self.actor, administrator=administrator, note=self.field("note"), days=_days(self)
        )
        return _show_link(self, *made)

    def do_revoke(self) -> None:
        links.revoke_link(self.actor, None, self.row_id or 0)


class Account(Page):
    template = "projects/account.html"

    def context(self) -> Context:
        projects = visible_projects(self.actor).order_by("name")
        return {"tokens": tokens.list_tokens(self.actor), "projects": projects}

    def do_password(self) -> None:
        self.request.user = change_password(self.actor, self.field("old"), self.field("new"))
        update_session_auth_hash(self.request, self.request.user)
        messages.success(self.request, _("Your password is changed."))

    def do_token(self) -> HttpResponse:
        made = tokens.create_token(
            self.actor,
            self.field("name"),
            project=self.field("project"),
            read_only="read_only" in self.typed,
            days=number(self.typed, "days"),
        )
        return self.show({"secret": made[1]})

    def do_revoke(self) -> None:
        tokens.revoke_token(self.actor, self.row_id or 0)


def _days(page: Page) -> int:
    days = number(page.typed, "days")
    return links.DAYS if days is None else days


def _show_link(page: Page, link: Link, path: str) -> HttpResponse:
    """In the answer itself: after a redirect, the secret would have to be stored somewhere."""
    return page.show({"secret": absolute(page.request, path), "issued": link})
