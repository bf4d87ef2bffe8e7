"""What the gate ran and saw."""

from uuid import UUID

from django.http import HttpResponse
from django.urls import reverse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.schema import bytes_of, operation
from projects.api.common.shapes import Output
from projects.errors import NotFound
from projects.http.responses import absolute, download
from projects.operations.rows import get_row
from projects.workspace.store import Store
from runs.api.runs import RunView
from runs.models import Evidence


class EvidenceSerializer(Output):
    task_id = serializers.IntegerField(source="task_number")
    output = serializers.CharField()
    screenshots = serializers.SerializerMethodField(help_text="The address of each, by name.")

    class Meta:
        model = Evidence
        fields = [
            *("id", "task_id", "attempt", "purpose", "control", "command", "expect", "tree"),
            *("passed", "flaky", "reused", "exit_code", "stopped_by", "output", "seconds"),
            "screenshots",
        ]

    def get_screenshots(self, evidence: Evidence) -> dict[str, str]:
        request, place = self.context["request"], [evidence.run_id, evidence.pk]
        return {
            name: absolute(request, reverse("api:screenshot", args=[*place, name]))
            for name in evidence.screenshots
        }


class AllEvidence(RunView):
    serializer_class = EvidenceSerializer

    @operation("list_evidence", gives=EvidenceSerializer(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        """Each check that the gate ran, in order, controls included."""
        return self.page(self.run.evidence.order_by("id"))


class Screenshot(RunView):
    @operation("get_screenshot", gives=bytes_of("image/png"))
    def get(self, request: Request, id: UUID, evidence_id: int, name: str) -> HttpResponse:
        """A screenshot that a check took."""
        blob = get_row(self.run.evidence.all(), evidence_id).screenshots.get(name)
        if blob is None:
            raise NotFound("There is no such screenshot.")
        return download(Store(self.run.project_id).load([blob])[blob], name, "image/png")
