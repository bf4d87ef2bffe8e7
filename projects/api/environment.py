"""The variables and the setup command that each of a project's commands gets."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Level
from projects.api.common.base import ProjectView
from projects.api.common.schema import operation
from projects.api.common.shapes import Input, Output, Text
from projects.models import CommandEnvironment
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
