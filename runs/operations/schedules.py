"""Requests that repeat."""

from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from django.utils import timezone

from projects.access import ENGINE, Actor, changing, locked
from projects.errors import Refusal, checked_text
from projects.events import record
from projects.models import ActorType, Project
from projects.operations.rows import get_row
from projects.text import shorten
from runs.models import Run, Schedule
from runs.operations.endpoints import default_endpoint
from runs.operations.start import MAX_REQUEST, start_run


def add_schedule(
    actor: Actor, project: Project, *, request: str, cron: str, time_zone: str
) -> Schedule:
    checked_text(request, "request", MAX_REQUEST)
    cron = " ".join(checked_text(cron, "cron expression", 100).split())
    zones = {name.lower(): name for name in available_timezones()}
    if (zone := zones.get(time_zone.strip().lower())) is None:
        raise Refusal(f"{time_zone!r} is not a time zone. Use a name such as Europe/Berlin.")
    due = next_time(cron, zone, timezone.now())
    with changing(actor, project) as project:
        default_endpoint()
        schedule = project.schedules.create(
            request=request, cron=cron, time_zone=zone, author=actor.user, next_due=due
        )
        record(project, actor, "schedule.added", cron=cron, request=shorten(request, 200))
    return schedule


def delete_schedule(actor: Actor, project: Project, schedule_id: int) -> None:
    with changing(actor, project) as project:
        schedule = get_row(project.schedules.all(), schedule_id)
        schedule.delete()
        record(project, actor, "schedule.removed", request=shorten(schedule.request, 200))


def next_time(cron: str, time_zone: str, after: datetime) -> datetime:
    hint = "Give minute, hour, day, month and weekday: '0 8 * * MON' is each Monday at 8."
    if len(cron.split()) != 5:
        raise Refusal(f"{cron!r} does not have five fields. {hint}")
    try:
        return next(CronSim(cron, after.astimezone(ZoneInfo(time_zone))))
    except (CronSimError, StopIteration) as error:
        raise Refusal(f"{cron!r}: {str(error) or 'That time never comes'}. {hint}") from None


def start_due_runs() -> None:
    """Any number of workers may call this. However many times were missed, one run starts."""
    now = timezone.now()
    due = Schedule.objects.filter(next_due__lte=now, project__archived=False)
    for schedule_id, project_id in due.values_list("id", "project_id"):
        with locked(project_id) as project:
            if schedule := due.filter(pk=schedule_id).first():
                schedule.next_due = next_time(schedule.cron, schedule.time_zone, now)
                schedule.save(update_fields=["next_due"])
                try:
                    _start(project, schedule)
                except Refusal as refusal:
                    record(project, ENGINE, "schedule.skipped", reason=str(refusal))


def _start(project: Project, schedule: Schedule) -> None:
    if schedule.runs.filter(status__in=Run.UNFINISHED).exists():
        raise Refusal("Its last run has not ended yet.")
    author = schedule.author
    if author and not author.is_active:
        raise Refusal(f"Its author, {author.username}, is deactivated.")
    name = author.username if author else "terminal"
    actor = Actor(name, "engine", author, acts_as=ActorType.OPERATOR)
    start_run(actor, project, schedule.request, unattended=True, schedule=schedule)
