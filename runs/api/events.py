"""The audit trail. It is here, not in `projects`, because its sentences are about runs."""

from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.base import ProjectView
from projects.api.paging import EventPages
from projects.api.schema import operation
from projects.api.shapes import Output
from projects.models import Event
from runs.api.runs import RunView
from runs.progress import describe


class EventSerializer(Output):
    data = serializers.DictField()  # type: ignore[assignment]
    text = serializers.SerializerMethodField(help_text="In words that follow the actor's name.")

    class Meta:
        model = Event
        fields = ["number", "kind", "actor", "door", "run_id", "data", "text", "created_at"]

    def get_text(self, event: Event) -> str | None:
        line = describe(event)
        return line.text if line else None


class ProjectEvents(ProjectView):
    serializer_class = EventSerializer
    pagination_class = EventPages

    @operation("list_project_events", gives=EventSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The project's audit trail. Numbers count up from 1, with no gaps."""
        return self.page(self.project.events.order_by("number"))


class RunEvents(RunView):
    serializer_class = EventSerializer
    pagination_class = EventPages

    @operation("list_run_events", gives=EventSerializer(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        """The run's part of the audit trail, under the project's numbers."""
        return self.page(Event.objects.filter(run_id=self.run.pk).order_by("number"))
