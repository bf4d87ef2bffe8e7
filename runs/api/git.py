"""A run's result going out: as a patch, and to the upstream."""

from uuid import UUID

from django.http import HttpResponseBase
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Level
from projects.api.schema import BYTES, operation
from projects.api.shapes import Output
from projects.errors import Conflict
from projects.git.exports import patch
from projects.http.responses import streamed_download
from projects.workspace.store import Store
from runs.api.runs import RunView
from runs.models import Push, Run
from runs.operations.pushes import consent_to_push, get_push, retry_push
from runs.state.drafts import draft_of


def patch_download(run: Run) -> HttpResponseBase:
    store = Store(run.project_id)
    if (tree := draft_of(run, store)) == run.base:
        raise Conflict("This run has changed no file, so it has no patch.")
    name = f"{run.project.slug}-{run.number}.patch"
    return streamed_download(patch(store, run.base, tree), name, "application/octet-stream")


class PushSerializer(Output):
    attachments = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Push
        fields = ["status", "branch", "url", "compare_url", "error", "attachments", "consented_by"]


class Patch(RunView):
    @operation("get_patch", gives=BYTES)
    def get(self, request: Request, id: UUID) -> HttpResponseBase:
        """What the run changed, for `git apply`."""
        return patch_download(self.run)


class OnePush(RunView):
    serializer_class = PushSerializer

    @operation("get_push", gives=PushSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """How the push of the run's revision to the upstream stands."""
        return self.one(get_push(self.run))


class Retry(RunView):
    serializer_class = PushSerializer

    @operation("retry_push", gives=PushSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Try a failed push again."""
        self.body()
        return self.one(retry_push(self.actor, self.run))


class Consent(RunView):
    serializer_class = PushSerializer
    levels = {"POST": Level.OWNER}

    @operation("consent_to_push", gives=PushSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """As an owner, let the push carry the attachments that it lists."""
        self.body()
        return self.one(consent_to_push(self.actor, self.run))
