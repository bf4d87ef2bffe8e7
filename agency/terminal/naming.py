"""How the terminal names a project, and a run: by its project and its number there."""

import shlex
from argparse import ArgumentParser

from projects.access import TERMINAL
from projects.errors import NotFound
from projects.operations.projects import find_project
from runs.models import Run
from runs.progress.lines import headline

_AWAITED = {
    "answer": "an answer",
    "plan": "approval of its plan",
    "result": "approval of its result",
    "budget": "a larger budget",
}


def add_project(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help="its name or slug")


def add_run(parser: ArgumentParser, *, optional: bool = False) -> None:
    add_project(parser)
    parser.add_argument(
        "number",
        metavar="N",
        type=int,
        nargs="?" if optional else None,
        help="the run's number (default: the latest)" if optional else "the run's number",
    )


def find_run(name: str, number: int | None) -> Run:
    project = find_project(TERMINAL, name)
    runs = project.runs.select_related("endpoint").order_by("number")
    run = (runs if number is None else runs.filter(number=number)).last()
    if run is None:
        raise NotFound(f"{project.name} has no {'runs' if number is None else f'run {number}'}.")
    return run


def command_for(verb: str, run: Run) -> str:
    """A command that the person can paste."""
    return f"agency {verb} {shlex.quote(run.project.slug)} {run.number}"


def standing(run: Run) -> str:
    if run.adopted_by:
        return f"{run.status}, adopted"
    if run.waiting_for:
        return f"{run.status} for {_AWAITED[run.waiting_for]}"
    detail = run.assurance if run.succeeded else headline(run.reason_code).lower()
    return f"{run.status} ({detail})" if detail else run.status
