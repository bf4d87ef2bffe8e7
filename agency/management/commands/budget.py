from typing import Any

from django.core.management.base import CommandParser

from agency.terminal.command import DatabaseCommand
from agency.terminal.follow import note_if_no_worker
from agency.terminal.naming import add_project, find_run
from agency.terminal.screen import out
from projects.access import TERMINAL
from projects.budget import parse_budget
from projects.operations.projects import find_or_create_project, find_project, update_project
from runs.billing.bill import bill_of
from runs.operations.budget import set_budget


class Command(DatabaseCommand):
    help = (
        "Show or set a run's budget or, without N, the one that a project's new runs get. "
        "Setting that creates the project if it is new."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        add_project(parser)
        parser.add_argument("number", metavar="N", type=int, nargs="?", help="the run's number")
        parser.add_argument(
            "--set", metavar="AMOUNT", dest="amount", help="a total, such as 8m (tokens) or 5usd"
        )

    def handle(self, *, project: str, number: int | None, amount: str | None, **rest: Any) -> None:
        budget = None if amount is None else parse_budget(amount)
        if number is None:
            found = (find_or_create_project if budget else find_project)(TERMINAL, project)
            if budget:
                found = update_project(TERMINAL, found, budget=budget)
            out.say(f"Each new run of {found.name} may spend {found.budget}.")
            return
        run = find_run(project, number)
        if budget:
            set_budget(TERMINAL, run, budget)
        out.say(f"Run {number} has used {bill_of(run.pk).against(run.budget)} of {run.budget}.")
        note_if_no_worker(run)
