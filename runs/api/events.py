"""The audit trail. It is here, not in `projects`, because its sentences are about runs."""

from uuid import UUID

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.base import ProjectView, View
from projects.api.paging import EventPages
from projects.api.schema import operation
from projects.api.shapes import Output
from projects.audit.rows import TrailEvent
from projects.audit.trails import FILTERS, events_of, trail_of
from projects.models import Event
from runs.api.runs import RunView
from runs.audit import line_of

FILTER_PARAMETERS = [OpenApiParameter(name, description=about) for name, about in FILTERS.items()]


class EventSerializer(Output):
    data = serializers.DictField()  # type: ignore[assignment]
    covers = serializers.DictField(child=serializers.CharField(), help_text="Digests, by row.")
    text = serializers.SerializerMethodField(help_text="In words that follow the actor's name.")

    class Meta:
        model = Event
        fields = [
            *("number", "kind", "actor", "actor_type", "token", "door", "run_id", "data", "text"),
            *("covers", "hash", "created_at"),
        ]

    def get_text(self, event: TrailEvent) -> str | None:
        line = line_of(event)
        return line.text if line else None


class ProjectEvents(ProjectView):
    serializer_class = EventSerializer
    pagination_class = EventPages

    @operation(
        "list_project_events", gives=EventSerializer(many=True), parameters=FILTER_PARAMETERS
    )
    def get(self, request: Request, slug: str) -> Response:
        """The project's audit trail. Numbers count up from 1, with no gaps."""
        return self.page(events_of(self.project, request.query_params))


class SiteEvents(View):
    serializer_class = EventSerializer
    pagination_class = EventPages

    @operation("list_site_events", gives=EventSerializer(many=True), parameters=FILTER_PARAMETERS)
    def get(self, request: Request) -> Response:
        """Sign-ins, and changes that belong to no project. For administrators."""
        return self.page(events_of(trail_of(self.actor, None), request.query_params))


class RunEvents(RunView):
    serializer_class = EventSerializer
    pagination_class = EventPages

    @operation("list_run_events", gives=EventSerializer(many=True), parameters=FILTER_PARAMETERS)
    def get(self, request: Request, id: UUID) -> Response:
        """The run's part of the audit trail, under the project's numbers."""
        events = events_of(self.run.project, request.query_params)
        return self.page(events.filter(run_id=self.run.pk))
