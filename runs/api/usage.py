"""What model calls used and cost: a run's call by call, and a project's over time."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.base import ProjectView
from projects.api.common.schema import operation
from projects.api.common.shapes import Output
from runs.api.runs import RunView
from runs.api.serializers import BillSerializer
from runs.billing.bill import PERIODS, calls_of, usage_of
from runs.models import Entry


class CallSerializer(Output):
    envelope = serializers.IntegerField(source="envelope_id")
    role = serializers.CharField(source="envelope.role")
    endpoint = serializers.CharField(source="endpoint.name", allow_null=True)
    usd = serializers.FloatField(source="cost", allow_null=True, help_text="Null if unknown.")

    class Meta:
        model = Entry
        fields = [
            *("envelope", "position", "role", "endpoint", "model", "failed", "input_tokens"),
            *("cached_tokens", "output_tokens", "estimated", "seconds", "usd", "created_at"),
        ]


class PeriodSerializer(serializers.Serializer[Any]):
    start = serializers.DateField(help_text="Its first day, in UTC.")
    bill = BillSerializer()


class ProjectUsageSerializer(serializers.Serializer[Any]):
    total = BillSerializer()
    periods = PeriodSerializer(many=True, help_text="Those with a call, newest first.")


class Calls(RunView):
    serializer_class = CallSerializer

    @operation("list_calls", gives=CallSerializer(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        """The bill, call by call, in the order of the envelopes. Failed calls are included."""
        return self.page(calls_of(id))


class ProjectUsage(ProjectView):
    serializer_class = ProjectUsageSerializer

    @operation(
        "get_usage",
        gives=ProjectUsageSerializer,
        parameters=[OpenApiParameter("by", str, enum=PERIODS, default="day")],
    )
    def get(self, request: Request, slug: str) -> Response:
        """What the project's model calls used and cost, in all and over time."""
        total, periods = usage_of(self.project, request.query_params.get("by", "day"))
        return self.one({"total": total, "periods": periods})
