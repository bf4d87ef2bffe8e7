"""The audit trail. It is here, not in `projects`, because its sentences are about runs."""

from typing import Any, NamedTuple
from uuid import UUID

from django.http import QueryDict
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Actor, get_project
from projects.api.common.base import ProjectView, View
from projects.api.common.paging import EventPages, wait_parameter, whole_number
from projects.api.common.schema import operation
from projects.api.common.shapes import Output
from projects.audit.trails import FILTERS, Events, events_of, trail_of
from projects.models import Event, Project, TrailEvent
from runs.api.runs import RunView
from runs.operations.steering import get_run
from runs.progress.lines import describe_for_audit

FILTER_PARAMETERS = [OpenApiParameter(name, description=about) for name, about in FILTERS.items()]
_FOLLOWING = [*FILTER_PARAMETERS, wait_parameter("there is an event to give, or the run has ended")]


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
        line = describe_for_audit(event)
        return line.text if line else None


class Subject(NamedTuple):
    project: Project
    events: Events
    ended: bool = False


class Followed(View):
    """Events that can also be waited for, and followed over a socket at the same address."""

    serializer_class: Any = EventSerializer
    pagination_class = EventPages

    @staticmethod
    def subject(actor: Actor, query: QueryDict, **route: Any) -> Subject:
        raise NotImplementedError

    @classmethod
    def is_ready(cls, actor: Actor, query: QueryDict, **route: Any) -> tuple[int, bool]:
        project, events, ended = cls.subject(actor, query, **route)
        after = whole_number(query, "after", min_value=0) or 0
        return project.pk, ended or events.filter(number__gt=after).exists()


class ProjectEvents(Followed, ProjectView):
    @staticmethod
    def subject(actor: Actor, query: QueryDict, **route: Any) -> Subject:
        project = get_project(actor, route["slug"])
        return Subject(project, events_of(project, query))

    @operation("list_project_events", gives=EventSerializer(many=True), parameters=_FOLLOWING)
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


class RunEvents(Followed, RunView):
    @staticmethod
    def subject(actor: Actor, query: QueryDict, **route: Any) -> Subject:
        run = get_run(actor, route["id"])
        return Subject(run.project, events_of(run.project, query).filter(run_id=run.pk), run.ended)

    @operation("list_run_events", gives=EventSerializer(many=True), parameters=_FOLLOWING)
    def get(self, request: Request, id: UUID) -> Response:
        """The run's part of the audit trail, under the project's numbers."""
        return self.page(self.subject(self.actor, request.query_params, id=id).events)
