"""Archiving a project, and deleting it."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Level
from projects.api.common.base import ProjectView
from projects.api.common.schema import operation
from projects.api.common.shapes import Input, Text
from projects.api.projects import ProjectSerializer
from runs.operations.retiring import delete_project, set_archived


class Archiving(Input):
    archived = serializers.BooleanField()


class Deletion(Input):
    name = Text(help_text="The project's name, to confirm.")


class Archived(ProjectView):
    serializer_class = ProjectSerializer
    levels = {"PUT": Level.OWNER}

    @operation("set_archived", Archiving, ProjectSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Archive the project, which makes it read-only, or bring it back."""
        return self.one(set_archived(self.actor, self.project, **self.body(Archiving)))


class Delete(ProjectView):
    levels = {"POST": Level.OWNER}

    @operation("delete_project", Deletion, status=204)
    def post(self, request: Request, slug: str) -> Response:
        """Stop the project's runs, and delete it with all that it holds. It cannot be undone."""
        delete_project(self.actor, self.project, **self.body(Deletion))
        return Response(status=204)
