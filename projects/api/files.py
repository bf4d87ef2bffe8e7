"""The workspace's files, as raw bytes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.base import ProjectView
from projects.api.common.paging import PathPages
from projects.api.common.schema import BYTES, operation
from projects.documents.export import exported
from projects.errors import Refusal
from projects.http.responses import download
from projects.operations.files import delete_file, put_file, read_file, saved_as
from projects.operations.revisions import get_revision, tree_at
from projects.workspace.store import LINK, RUNNABLE, Store
from projects.workspace.walking import files_after

REVISION = OpenApiParameter("revision", description="A commit, or its start. Default: the head.")
AS = OpenApiParameter("as", description="`docx` for Markdown, or `xlsx` for CSV.")
_SINCE = OpenApiParameter(
    "unchanged_since", description="A commit. Refuse if the file has changed."
)
_KINDS = {RUNNABLE: "executable", LINK: "link"}


class FileSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    kind = serializers.ChoiceField(["file", "executable", "link"])
    blob = serializers.CharField(help_text="Git's id of its bytes.")


class SavedFileSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    revision = serializers.CharField(help_text="The head, which now holds the file.")


class Listed(NamedTuple):
    path: str
    kind: str
    blob: str


def listing(store: Store, tree: str, request: Request) -> Iterator[Listed]:
    for path, file in files_after(store, tree, request.query_params.get(PathPages.cursor, "")):
        yield Listed(path, _KINDS.get(file.mode, "file"), file.sha)


class Files(ProjectView):
    serializer_class = FileSerializer
    pagination_class = PathPages

    @operation("list_files", gives=FileSerializer(many=True), parameters=[REVISION])
    def get(self, request: Request, slug: str) -> Response:
        """Every file, in order of path."""
        tree = tree_at(self.project, request.query_params.get("revision", ""))
        return self.page(listing(Store(self.project.pk), tree, request))


class OneFile(ProjectView):
    serializer_class = SavedFileSerializer

    @operation("get_file", gives=BYTES, parameters=[REVISION, AS])
    def get(self, request: Request, slug: str, path: str) -> HttpResponse:
        """A file's bytes. For a link, its target's name."""
        tree = tree_at(self.project, request.query_params.get("revision", ""))
        data = read_file(self.project, tree, path)
        return download(*exported(data, path, request.query_params.get("as")))

    @operation(
        "put_file",
        {"application/octet-stream": OpenApiTypes.BINARY},
        SavedFileSerializer,
        parameters=[_SINCE],
    )
    def put(self, request: Request, slug: str, path: str) -> Response:
        """Commit the body as this file, whatever its Content-Type."""
        self._refuse_revision()
        if path.endswith("/"):
            raise Refusal(f"{path!r} names a folder. Add the file's name.")
        project = put_file(self.actor, self.project, path, request.read(), seen=self._seen())
        path = saved_as(Store(project.pk), path, project.tree)
        return self.one({"path": path, "revision": project.head})

    @operation("delete_file", status=204, parameters=[_SINCE])
    def delete(self, request: Request, slug: str, path: str) -> Response:
        """Commit the file's removal."""
        self._refuse_revision()
        delete_file(self.actor, self.project, path, seen=self._seen())
        return Response(status=204)

    def _seen(self) -> str | None:
        commit = self.request.query_params.get(_SINCE.name)
        return None if commit is None else get_revision(self.project, commit).tree

    def _refuse_revision(self) -> None:
        if "revision" in self.request.query_params:
            raise Refusal("Only the head can be changed. Leave out ?revision=.")
