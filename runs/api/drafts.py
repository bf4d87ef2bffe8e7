"""A run's files, accepted or not."""

from uuid import UUID

from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.files import AS, FileSerializer, listing
from projects.api.history import DiffSerializer, PreviewSerializer, preview_of
from projects.api.paging import DiffPages, PathPages
from projects.api.schema import BYTES, operation
from projects.documents.export import exported
from projects.http.responses import download
from projects.models import EMPTY_TREE
from projects.operations.files import read_file
from projects.workspace.diff import diff
from projects.workspace.store import Store
from runs.api.runs import RunView
from runs.state.drafts import draft_of


class DraftFiles(RunView):
    serializer_class = FileSerializer
    pagination_class = PathPages

    @operation("list_draft_files", gives=FileSerializer(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        """Every file as the run has left it. A run that never started has none."""
        store = Store(self.run.project_id)
        return self.page(listing(store, draft_of(self.run, store) or EMPTY_TREE, request))


class DraftFile(RunView):
    @operation("get_draft_file", gives=BYTES, parameters=[AS])
    def get(self, request: Request, id: UUID, path: str) -> HttpResponse:
        """A file's bytes, as the run has left it."""
        tree = draft_of(self.run, Store(self.run.project_id)) or EMPTY_TREE
        data = read_file(self.run.project, tree, path)
        return download(*exported(data, path, request.query_params.get("as")))


class DraftPreview(RunView):
    serializer_class = PreviewSerializer

    @operation("get_draft_preview", gives=PreviewSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """A short-lived address that serves the run's files as a sandboxed web site."""
        tree = draft_of(self.run, Store(self.run.project_id)) or EMPTY_TREE
        return preview_of(self, self.run.project, tree)


class Diff(RunView):
    serializer_class = DiffSerializer
    pagination_class = DiffPages

    @operation("get_diff", gives=DiffSerializer(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        """What the run changed, file by file."""
        store = Store(self.run.project_id)
        return self.page(diff(store, self.run.base, draft_of(self.run, store)))
