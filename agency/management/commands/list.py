from typing import Any

from django.core.management.base import CommandParser
from django.db.models import Count, Q

from agency.terminal.command import DatabaseCommand
from agency.terminal.naming import standing
from agency.terminal.screen import aside, out
from projects.access import TERMINAL, visible_projects
from projects.models import Project
from projects.operations.projects import find_project
from projects.text import shorten
from runs.models import Run

LATEST = 20


class Command(DatabaseCommand):
    help = "List a project's runs, or with no project, the projects."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project", metavar="PROJECT", nargs="?", help="its name or slug")
        parser.add_argument("--all", action="store_true", help=f"not only the latest {LATEST} runs")

    def handle(self, *, project: str | None, **options: Any) -> None:
        if project is None:
            _list_projects()
        else:
            _list_runs(find_project(TERMINAL, project), everything=options["all"])


def _list_projects() -> None:
    projects = visible_projects(TERMINAL).annotate(
        total=Count("runs"), waiting=Count("runs", filter=Q(runs__status=Run.Status.WAITING))
    )
    rows = projects.order_by("slug").values_list("slug", "total", "waiting", "name")
    if rows:
        out.table(["Project", "Runs", "Waiting", "Name"], rows)
    else:
        aside.say('There are no projects. Start one: agency run PROJECT "REQUEST"')


def _list_runs(project: Project, *, everything: bool) -> None:
    runs = project.runs.select_related("endpoint").order_by("number")
    total = runs.count()
    if not total:
        aside.say(f"{project.name} has no runs.")
        return
    hidden = 0 if everything else max(0, total - LATEST)
    out.table(["Run", "Status", "Asked (UTC)", "Request"], map(_row, runs[hidden:]), wrap="Status")
    if hidden:
        aside.say(f"--all shows {hidden:,} more.", "detail")


def _row(run: Run) -> list[str]:
    request = shorten(run.request or run.intent, 70)
    if run.endpoint.recorded:
        request = f"(recorded) {request}"
    return [str(run.number), standing(run), f"{run.created_at:%Y-%m-%d %H:%M}", request]
