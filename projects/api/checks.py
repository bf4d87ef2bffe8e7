"""Standing checks, and the one that is proposed after an import."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import changing
from projects.api.common.base import ProjectView
from projects.api.common.schema import operation
from projects.api.common.shapes import Input, Output, Text
from projects.models import Check, Proposal
from projects.operations import proposals
from projects.operations.checks import delete_check, save_check
from projects.operations.rows import get_row


class NewCheck(Input):
    command = Text()
    expect = Text(required=False, allow_null=True)
    seconds = serializers.IntegerField(required=False, allow_null=True)


class CheckSerializer(Output):
    class Meta:
        model = Check
        fields = ["id", "command", "expect", "seconds", "by_person", "run_id", "updated_at"]


class ProposalSerializer(Output):
    class Meta:
        model = Proposal
        fields = ("command", "status", "exit_code", "seconds", "output")


class Acceptance(Input):
    command = Text(required=False, help_text="If given, no other command is accepted.")


class Checks(ProjectView):
    serializer_class = CheckSerializer

    @operation("list_checks", gives=CheckSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The standing checks, which every run must keep passing."""
        return self.page(self.project.checks.order_by("id"))

    @operation("add_check", NewCheck, CheckSerializer, 201)
    def post(self, request: Request, slug: str) -> Response:
        """Add a standing check that no role can drop. It replaces one with the same command."""
        return self.one(save_check(self.actor, self.project, **self.body(NewCheck)), 201)


class OneCheck(ProjectView):
    serializer_class = CheckSerializer

    @operation("get_check", gives=CheckSerializer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """One standing check."""
        return self.one(get_row(self.project.checks.all(), id))

    @operation("update_check", NewCheck, CheckSerializer)
    def patch(self, request: Request, slug: str, id: int) -> Response:
        """Change the given fields. The check becomes a person's."""
        changes = self.body(NewCheck, partial=True)
        with changing(self.actor, self.project) as project:  # So that no other edit is undone.
            check = get_row(project.checks.all(), id)
            kept = {name: getattr(check, name) for name in ("command", "expect", "seconds")}
            return self.one(save_check(self.actor, project, check_id=id, **kept | changes))

    @operation("delete_check", status=204)
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Remove a standing check."""
        delete_check(self.actor, self.project, id)
        return Response(status=204)


class ProposedCheck(ProjectView):
    serializer_class = ProposalSerializer

    @operation("get_proposed_check", gives=ProposalSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The test command that was found after an import, with what it did."""
        return self.one(proposals.get_proposal(self.project))

    @operation("propose_check", gives=ProposalSerializer, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """Look for the test command in the head, and have a worker try it."""
        self.body()
        return self.one(proposals.propose_check(self.actor, self.project), 202)

    @operation("decline_proposed_check", status=204)
    def delete(self, request: Request, slug: str) -> Response:
        """Decline it. Later imports do not propose it again."""
        proposals.decline_proposal(self.actor, self.project)
        return Response(status=204)


class AcceptProposal(ProjectView):
    serializer_class = CheckSerializer

    @operation("accept_proposed_check", Acceptance, CheckSerializer, 201)
    def post(self, request: Request, slug: str) -> Response:
        """Make it a standing check."""
        check = proposals.accept_proposal(self.actor, self.project, **self.body(Acceptance))
        return self.one(check, 201)
