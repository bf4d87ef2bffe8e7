"""A run's files, accepted or not, and what it changed."""

from functools import cached_property
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.paging import DiffPages, PathPages
from projects.api.common.schema import BYTES, operation
from projects.api.files import AS, FileSerializer, listing
from projects.api.history import DiffSerializer, PreviewSerializer, preview_of
from projects.documents.export import exported
from projects.errors import Conflict
from projects.git.exports import patch
from projects.http.responses import download, streamed_download
from projects.models import EMPTY_TREE
from projects.operations.files import read_file
from projects.workspace.diff import diff
from projects.workspace.store import Store
from runs.api.runs import RunView
from runs.models import Run
from runs.state.drafts import draft_of


class DraftView(RunView):
    @cached_property
    def store(self) -> Store:
        return Store(self.run.project_id)

    @cached_property
    def tree(self) -> str:
        return draft_of(self.run, self.store) or EMPTY_TREE


class DraftFiles(DraftView):
    serializer_class = FileSerializer
    pagination_class = PathPages

    @operation("list_draft_files", gives=FileSerializer(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        """Every file as the run has left it. A run that never started has none."""
        return self.page(listing(self.store, self.tree, request))


class DraftFile(DraftView):
    @operation("get_draft_file", gives=BYTES, parameters=[AS])
    def get(self, request: Request, id: UUID, path: str) -> HttpResponse:
        """A file's bytes, as the run has left it."""
        data = read_file(self.run.project, self.tree, path)
        return download(*exported(data, path, request.query_params.get("as")))


class DraftPreview(DraftView):
    serializer_class = PreviewSerializer

    @operation("get_draft_preview", gives=PreviewSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """A short-lived address that serves the run's files as a sandboxed web site."""
        return preview_of(self, self.run.project, self.tree)


class Diff(DraftView):
    serializer_class = DiffSerializer
    pagination_class = DiffPages

    @operation("get_diff", gives=DiffSerializer(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        """What the run changed, file by file."""
        return self.page(diff(self.store, self.run.base or EMPTY_TREE, self.tree))


class Patch(RunView):
    @operation("get_patch", gives=BYTES)
    def get(self, request: Request, id: UUID) -> HttpResponseBase:
        """What the run changed, for `git apply`."""
        return patch_download(self.run)


def patch_download(run: Run) -> HttpResponseBase:
    store = Store(run.project_id)
    if (tree := draft_of(run, store)) == run.base:
        raise Conflict("This run has changed no file, so it has no patch.")
    name = f"{run.project.slug}-{run.number}.patch"
    return streamed_download(patch(store, run.base, tree), name, "application/octet-stream")
