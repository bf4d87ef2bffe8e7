"""What makes a project's own tests run: variables, the setup command and the proposed check."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _

from projects.access import Level, may
from projects.operations import proposals
from projects.operations.environment import change_environment, stored_environment
from projects.pages.base import Context, ProjectPage, project_context
from projects.pages.upkeep import Checks


class Environment(ProjectPage):
    template = "projects/environment.html"
    tab = "settings"

    def context(self) -> Context:
        return super().context() | {
            "environment": stored_environment(self.project.pk),
            "is_owner": may(self.actor, self.project, Level.OWNER),
        }

    def do_set(self) -> None:
        self._change_variable(self.field("value"))

    def do_remove(self) -> None:
        self._change_variable(None)

    def do_setup(self) -> None:
        change_environment(self.actor, self.project, setup=self.field("command"))
        messages.success(self.request, _("The setup command is saved."))

    def _change_variable(self, value: str | None) -> None:
        change_environment(self.actor, self.project, variables={self.field("name").strip(): value})


class ProposedCheck(Checks):
    """The card's forms post here from any page, and it asks here while the command runs."""

    def get(self, request: HttpRequest) -> HttpResponse:
        if not self.partial:
            return self.show()
        return render(request, "projects/proposal.html", project_context(self.actor, self.project))

    def do_propose(self) -> str:
        proposals.propose_check(self.actor, self.project)
        return self._checks()

    def do_accept(self) -> str:
        proposals.accept_proposal(self.actor, self.project, self.field("proposed"))
        return self._checks()

    def do_decline(self) -> str:
        proposals.decline_proposal(self.actor, self.project)
        return self._checks()

    def _checks(self) -> str:
        return reverse("checks", args=[self.project.slug])
