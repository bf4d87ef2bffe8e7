"""The work orders of a run, each with its journal."""

from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.filters import Filters
from projects.api.common.schema import operation
from projects.api.common.shapes import Fields, Output
from projects.operations.rows import get_row
from runs.api.runs import RunView
from runs.models import Entry, Envelope
from runs.protocol.steps import load_step


class EnvelopeSerializer(Output):
    task_id = serializers.IntegerField(source="task_number", help_text="0 for the scheduler's.")
    sender = serializers.CharField()
    to = serializers.CharField(source="role")
    payload = serializers.DictField()
    provenance = serializers.ListField(child=serializers.CharField())
    handoff_summary = serializers.CharField(source="handoff", allow_null=True)
    helps = serializers.SerializerMethodField(help_text="The envelope that asked it for help.")
    result = serializers.SerializerMethodField(help_text="The closing call's arguments.")

    class Meta:
        model = Envelope
        fields = [
            *("id", "task_id", "attempt", "sender", "to", "intent", "payload", "provenance"),
            *("deadline", "handoff_summary", "status", "closed_with", "result"),
            *("helps", "created_at", "ended_at"),
        ]

    def get_fields(self) -> Fields:
        """`from` is a keyword, so no attribute can have that name."""
        fields = super().get_fields()
        fields["sender"].source = "sender"
        return {"from" if name == "sender" else name: field for name, field in fields.items()}

    def get_helps(self, envelope: Envelope) -> int | None:
        return int(envelope.helps.partition(".")[0]) if envelope.helps else None

    def get_result(self, envelope: Envelope) -> dict[str, Any] | None:
        return envelope.result or None


class EntrySerializer(Output):
    step = serializers.SerializerMethodField(
        help_text="Its `kind` is `prompt`, `reply`, `result`, `note` or `failure`."
    )
    usd = serializers.FloatField(source="cost", allow_null=True, help_text="Null if unknown.")

    class Meta:
        model = Entry
        fields = [
            *("position", "step", "seconds", "model"),
            *("input_tokens", "cached_tokens", "output_tokens", "estimated", "usd"),
        ]

    def get_step(self, entry: Entry) -> dict[str, Any]:
        return load_step(entry.step).model_dump()


class EnvelopeDetailSerializer(EnvelopeSerializer):
    journal = EntrySerializer(source="entries", many=True)

    class Meta(EnvelopeSerializer.Meta):
        fields = [*EnvelopeSerializer.Meta.fields, "journal"]


class EnvelopeFilters(Filters):
    to = serializers.CharField(source="role", help_text="A role's name.")
    intent = serializers.CharField()


class Envelopes(RunView):
    serializer_class = EnvelopeSerializer
    filters = EnvelopeFilters

    @operation("list_envelopes", gives=EnvelopeSerializer(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        """The run's envelopes, in the order that they were sent."""
        return self.page(self.run.envelopes.order_by("id"))


class OneEnvelope(RunView):
    serializer_class = EnvelopeDetailSerializer

    @operation("get_envelope", gives=EnvelopeDetailSerializer)
    def get(self, request: Request, id: UUID, envelope_id: int) -> Response:
        """One envelope, with every prompt, reply and tool result of its role."""
        return self.one(get_row(self.run.envelopes.all(), envelope_id))
