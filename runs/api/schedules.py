"""Requests that repeat."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.base import ProjectView
from projects.api.common.schema import operation
from projects.api.common.shapes import Input, Output, Text
from projects.operations.rows import get_row
from runs.models import Schedule
from runs.operations.schedules import add_schedule, delete_schedule


class NewSchedule(Input):
    request = Text()
    cron = Text(help_text="Minute, hour, day, month and weekday, such as `0 8 * * MON`.")
    time_zone = Text(help_text="Such as `Europe/Berlin`.")


class ScheduleSerializer(Output):
    author = serializers.CharField(source="author.username", allow_null=True)

    class Meta:
        model = Schedule
        fields = ["id", "request", "cron", "time_zone", "author", "next_due"]


class Schedules(ProjectView):
    serializer_class = ScheduleSerializer

    @operation("list_schedules", gives=ScheduleSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The project's repeating requests."""
        return self.page(self.project.schedules.select_related("author").order_by("id"))

    @operation("add_schedule", NewSchedule, ScheduleSerializer, 201)
    def post(self, request: Request, slug: str) -> Response:
        """Repeat a request. Each of its runs is unattended."""
        return self.one(add_schedule(self.actor, self.project, **self.body(NewSchedule)), 201)


class OneSchedule(ProjectView):
    serializer_class = ScheduleSerializer

    @operation("get_schedule", gives=ScheduleSerializer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """One schedule."""
        return self.one(get_row(self.project.schedules.all(), id))

    @operation("delete_schedule", status=204)
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Stop repeating it. Its runs stay."""
        delete_schedule(self.actor, self.project, id)
        return Response(status=204)
