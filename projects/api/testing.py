"""What makes a project's own tests run: variables, the setup command and the proposed check."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Level
from projects.api.base import ProjectView
from projects.api.schema import operation
from projects.api.serializers import CheckSerializer
from projects.api.shapes import Input, Output, Text
from projects.models import CommandEnvironment, Proposal
from projects.operations import proposals
from projects.operations.environment import change_environment, stored_environment


class EnvironmentSerializer(Output):
    variables = serializers.ListField(
        source="names", child=serializers.CharField(), help_text="Names only, never values."
    )

    class Meta:
        model = CommandEnvironment
        fields = ("variables", "setup")


class _Value(Text):
    def run_validation(self, data: object = serializers.empty) -> object:
        return None if data is None else super().run_validation(data)


class EnvironmentChange(Input):
    variables = serializers.DictField(
        child=_Value(allow_null=True), required=False, help_text="null removes one. Others stay."
    )
    setup = Text(required=False, allow_null=True)


class ProposalSerializer(Output):
    class Meta:
        model = Proposal
        fields = ("command", "status", "exit_code", "seconds", "output")


class Acceptance(Input):
    command = Text(required=False, help_text="If given, no other command is accepted.")


class ProjectEnvironment(ProjectView):
    serializer_class = EnvironmentSerializer
    levels = {"PATCH": Level.OWNER}

    @operation("get_environment", gives=EnvironmentSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The variables and the setup command that each of the project's commands gets."""
        return self.one(stored_environment(self.project.pk))

    @operation("update_environment", EnvironmentChange, EnvironmentSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Change them, from the next run on. For owners."""
        changes = self.body(EnvironmentChange)
        return self.one(change_environment(self.actor, self.project, **changes))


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
