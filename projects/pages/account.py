"""A person's own password and tokens."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.utils.translation import gettext as _

from projects.access import visible_projects
from projects.operations import tokens
from projects.operations.passwords import change_password
from projects.pages.common.base import Context, Page, number


class Account(Page):
    template = "projects/people/account.html"

    def context(self) -> Context:
        projects = visible_projects(self.actor).order_by("name")
        return {"tokens": tokens.list_tokens(self.actor), "projects": projects}

    def do_password(self) -> None:
        self.request.user = change_password(self.actor, self.field("old"), self.field("new"))
        update_session_auth_hash(self.request, self.request.user)
        messages.success(self.request, _("Your password is changed."))

    def do_token(self) -> HttpResponse:
        _token, secret = tokens.create_token(
            self.actor,
            self.field("name"),
            project=self.field("project"),
            read_only="read_only" in self.typed,
            days=number(self.typed, "days"),
        )
        return self.show({"secret": secret})

    def do_revoke(self) -> None:
        tokens.revoke_token(self.actor, self.row_id)
