from typing import Any
from zoneinfo import ZoneInfo

from django.core.management.base import CommandParser
from django.db import transaction

from agency.terminal.command import DatabaseCommand
from agency.terminal.naming import add_project
from agency.terminal.screen import aside, out
from agency.terminal.stdin import text_or_input
from projects.access import TERMINAL
from projects.operations.projects import find_or_create_project, find_project
from projects.text import shorten
from runs.jobs.recovery import live_workers
from runs.models import Schedule
from runs.operations.schedules import add_schedule, delete_schedule


class Command(DatabaseCommand):
    help = "Repeat a request. It runs unattended, while a server or a worker is up."
    has_actions = True

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="add one; the project is created if it is new")
        listing = actions.add_parser("list", help="list a project's schedules")
        remove = actions.add_parser("remove", help="remove one")
        for action in (add, listing, remove):
            add_project(action)
        add.add_argument("cron", metavar="CRON", help="'0 8 * * MON' is each Monday at 8")
        add.add_argument("request", metavar="REQUEST", help="- reads standard input")
        add.add_argument("--zone", default="UTC", help="such as Europe/Berlin (default: UTC)")
        remove.add_argument("id", metavar="ID", type=int, help="as `list` shows it")

    def handle(self, *, action: str, project: str, **options: Any) -> None:
        if action == "add":
            _add(project, options["cron"], text_or_input(options["request"]), options["zone"])
        elif action == "remove":
            delete_schedule(TERMINAL, find_project(TERMINAL, project), options["id"])
            out.say(f"Removed schedule {options['id']}.")
        elif schedules := find_project(TERMINAL, project).schedules.order_by("id"):
            rows = ([str(s.pk), s.cron, _next(s), shorten(s.request, 70)] for s in schedules)
            out.table(["ID", "When", "Next", "Request"], rows)
        else:
            aside.say(f"{project} has no schedules.")


def _add(name: str, cron: str, request: str, zone: str) -> None:
    with transaction.atomic():  # A refused schedule leaves no new project behind.
        project = find_or_create_project(TERMINAL, name)
        schedule = add_schedule(TERMINAL, project, request=request, cron=cron, time_zone=zone)
    out.say(f"Added schedule {schedule.pk}. It is first due at {_next(schedule)}.")
    if not live_workers().exists():
        aside.say("It runs only while `agency serve` or `agency worker` is up.", "attention")


def _next(schedule: Schedule) -> str:
    due = schedule.next_due.astimezone(ZoneInfo(schedule.time_zone))
    return f"{due:%a %Y-%m-%d %H:%M} {schedule.time_zone}"
