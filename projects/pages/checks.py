"""Standing checks, and the one that is proposed after an import."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from projects.operations import checks, proposals
from projects.pages.common.base import Context, ProjectPage, Window, number, project_context


class Checks(ProjectPage):
    template = "projects/checks/checks.html"
    tab = "checks"

    def context(self) -> Context:
        return super().context() | {
            "checks": Window(self.project.checks.all(), self.request.GET, 50)
        }

    def do_save(self) -> None:
        checks.save_check(
            self.actor,
            self.project,
            command=self.field("command"),
            expect=self.field("expect"),
            seconds=number(self.typed, "seconds"),
            check_id=number(self.typed, "id"),
        )

    def do_delete(self) -> None:
        checks.delete_check(self.actor, self.project, self.row_id)


class ProposedCheck(Checks):
    """The card's forms post here from any page, and it asks here while the command runs."""

    def get(self, request: HttpRequest) -> HttpResponse:
        if not self.partial:
            return self.show()
        return render(
            request, "projects/checks/proposal.html", project_context(self.actor, self.project)
        )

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
