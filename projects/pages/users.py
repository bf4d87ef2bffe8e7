"""The site's users and links, for administrators."""

from django.http import HttpResponse

from projects.operations import links, users
from projects.pages.common.base import Context, Page
from projects.pages.common.links import days_asked, show_link


class Users(Page):
    template = "projects/people/users.html"

    def load(self) -> None:
        self.users = users.list_users(self.actor).order_by("-is_active", "username")

    def context(self) -> Context:
        return {"users": self.users, "links": links.open_links(self.actor, None)}

    def do_promote(self) -> None:
        users.update_user(self.actor, self.row_id, administrator=True)

    def do_demote(self) -> str | None:
        user = users.update_user(self.actor, self.row_id, administrator=False)
        return "/" if user == self.actor.user else None

    def do_deactivate(self) -> None:
        users.update_user(self.actor, self.row_id, active=False)

    def do_reactivate(self) -> None:
        users.update_user(self.actor, self.row_id, active=True)

    def do_reset(self) -> HttpResponse:
        return show_link(self, *links.offer_reset(self.actor, self.row_id))

    def do_invite(self) -> HttpResponse:
        administrator = "administrator" in self.typed
        made = links.invite_to_site(
            self.actor, administrator=administrator, note=self.field("note"), days=days_asked(self)
        )
        return show_link(self, *made)

    def do_revoke(self) -> None:
        links.revoke_link(self.actor, None, self.row_id)
