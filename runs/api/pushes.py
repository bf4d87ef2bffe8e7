"""The push of a run's result to the upstream."""

from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Level
from projects.api.common.schema import operation
from projects.api.common.shapes import Output
from runs.api.runs import RunView
from runs.models import Push
from runs.operations.pushes import consent_to_push, get_push, retry_push


class PushSerializer(Output):
    attachments = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Push
        fields = ["status", "branch", "url", "compare_url", "error", "attachments", "consented_by"]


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
