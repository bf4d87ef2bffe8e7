"""Revisions: listing, comparing and restoring them, and one as a web site."""

from typing import Any

from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.base import ProjectView, View
from projects.api.common.filters import ByRun
from projects.api.common.paging import DiffPages
from projects.api.common.schema import operation
from projects.api.common.shapes import Output
from projects.api.files import REVISION
from projects.api.projects import (
    ProjectSerializer,
)
from projects.http.responses import absolute
from projects.models import Project, Revision
from projects.operations.revisions import get_revision, restore_revision, tree_at
from projects.previews.grants import LIFETIME, preview_root
from projects.workspace.diff import diff
from projects.workspace.store import Store

_FROM = OpenApiParameter("from", description="A commit. Default: the state before `to`.")
_TO = OpenApiParameter("to", description="A commit. Default: the head.")


class RevisionSerializer(Output):
    class Meta:
        model = Revision
        fields = ["commit", "message", "author", "run_id", "created_at"]


class RevisionFilters(ByRun):
    author = serializers.CharField()


class ChangeSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    status = serializers.ChoiceField(["added", "changed", "deleted"])


class DiffSerializer(ChangeSerializer):
    added = serializers.IntegerField()
    removed = serializers.IntegerField()
    lines = serializers.ListField(
        child=serializers.CharField(), help_text="Unified hunks, without line ends."
    )
    note = serializers.SerializerMethodField(help_text="Why there are no lines.")

    def get_note(self, diff: Any) -> str | None:
        return diff.note or None


class PreviewSerializer(serializers.Serializer[Any]):
    url = serializers.CharField(help_text="It needs no token. Add a file's path to it.")
    expires_at = serializers.DateTimeField()


def preview_of(view: View, project: Project, tree: str) -> Response:
    url = absolute(view.request, preview_root(view.actor, project, tree))
    return view.one({"url": url, "expires_at": timezone.now() + LIFETIME})


class Revisions(ProjectView):
    serializer_class = RevisionSerializer
    filters = RevisionFilters

    @operation("list_revisions", gives=RevisionSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Each commit that is, or was, the head, newest first."""
        return self.page(self.project.revisions.order_by("-id"))


class Restore(ProjectView):
    serializer_class = ProjectSerializer

    @operation("restore_revision", gives=ProjectSerializer)
    def post(self, request: Request, slug: str, commit: str) -> Response:
        """Bring this revision's files back, as a new revision."""
        self.body()
        return self.one(restore_revision(self.actor, self.project, commit))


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
