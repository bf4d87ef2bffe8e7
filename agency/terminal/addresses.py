"""How the terminal names a run: its project, and its number there."""

import shlex
import sys
from argparse import ArgumentParser

from agency.terminal.command import add_project
from projects.access import TERMINAL
from projects.errors import NotFound, Refusal
from projects.operations.projects import find_project
from runs.models import Run


def add_run(parser: ArgumentParser, *, optional: bool = False) -> None:
    add_project(parser)
    parser.add_argument(
        "number",
        metavar="N",
        type=int,
        nargs="?" if optional else None,
        help="the run's number" + " (default: the latest)" * optional,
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
    detail = run.waiting_for or run.reason_code or (run.succeeded and run.assurance)
    return f"{run.status} ({detail})" if detail else run.status


def text_or_input(argument: str) -> str:
    """`-` stands for standard input."""
    if argument != "-":
        return argument
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig") if sys.stdin else ""
    except UnicodeDecodeError:
        raise Refusal("Standard input is not UTF-8 text.") from None
