"""Putting a project away: for now, or for good."""

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from projects.access import Actor, Level, locked, require_level
from projects.audit.erasing import erase_project
from projects.errors import Conflict, Refusal
from projects.events import record
from projects.models import Lineup, Project
from projects.operations.governing import governing
from projects.roles.registry import freeze
from runs.models import Run
from runs.operations.schedules import next_time
from runs.operations.steering import cancel_run


def set_archived(actor: Actor, project: Project, *, archived: bool) -> Project:
    with governing(actor, project) as project:
        if project.archived == archived:
            return project
        if run := project.runs.filter(status__in=Run.UNFINISHED).order_by("number").first():
            raise Conflict(f"Run {run.number} is {run.status}. Let it end, or cancel it, first.")
        for schedule in project.schedules.all():  # Times that passed meanwhile are not made up.
            schedule.next_due = next_time(schedule.cron, schedule.time_zone, timezone.now())
            schedule.save(update_fields=["next_due"])
        project.archived = archived
        project.save(update_fields=["archived"])
        record(project, actor, "project.archived" if archived else "project.unarchived")
    return project


def delete_project(actor: Actor, project: Project, name: str) -> None:
    """`name` is the project's name, as the person typed it to confirm."""
    with transaction.atomic():
        with locked(project.pk) as project:
            require_level(actor, project, Level.OWNER)
        if name.split() != project.name.split():
            raise Refusal(f"To delete the project, type its name exactly: {project.name}")
        # Newest first, since ending a run starts the next.
        for run in project.runs.filter(status__in=Run.UNFINISHED).order_by("-number"):
            cancel_run(actor, run)
        lineups = set(project.runs.values_list("lineup", flat=True).distinct())
        erase_project(project, actor)
        # They hold the project's own prompts. Any project may be about to use the site's.
        own = Lineup.objects.filter(pk__in=lineups - {freeze(None), None})
        own.exclude(Exists(Run.objects.filter(lineup=OuterRef("pk")))).delete()
