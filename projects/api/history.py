"""Looking at revisions: what lies between two, and one as a web site."""

from typing import Any

from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.base import ProjectView, View
from projects.api.files import REVISION
from projects.api.paging import DiffPages, absolute
from projects.api.schema import operation
from projects.api.serializers import DiffSerializer
from projects.models import Project
from projects.operations.files import get_revision, tree_at
from projects.previews import LIFETIME, preview_root
from projects.workspace.diff import diff
from projects.workspace.store import Store

_FROM = OpenApiParameter("from", description="A commit. Default: the state before `to`.")
_TO = OpenApiParameter("to", description="A commit. Default: the head.")


class PreviewSerializer(serializers.Serializer[Any]):
    url = serializers.CharField(help_text="It needs no token. Add a file's path to it.")
    expires_at = serializers.DateTimeField()


def preview_of(view: View, project: Project, tree: str) -> Response:
    url = absolute(view.request, preview_root(view.actor, project, tree))
    return view.one({"url": url, "expires_at": timezone.now() + LIFETIME})


class Comparison(ProjectView):
    serializer_class = DiffSerializer
    pagination_class = DiffPages

    @operation("compare_revisions", gives=DiffSerializer(many=True), parameters=[_FROM, _TO])
    def get(self, request: Request, slug: str) -> Response:
        """What changed between two revisions, file by file."""
        project, query = self.project, request.query_params
        if not (project.head or query.get("from") or query.get("to")):
            return self.page([])
        after = get_revision(project, query.get("to") or project.head)
        before = tree_at(project, query["from"]) if query.get("from") else after.previous_tree
        return self.page(diff(Store(project.pk), before, after.tree))


class Preview(ProjectView):
    serializer_class = PreviewSerializer

    @operation("get_preview", gives=PreviewSerializer, parameters=[REVISION])
    def get(self, request: Request, slug: str) -> Response:
        """A short-lived address that serves a revision as a sandboxed web site."""
        tree = tree_at(self.project, request.query_params.get("revision", ""))
        return preview_of(self, self.project, tree)
