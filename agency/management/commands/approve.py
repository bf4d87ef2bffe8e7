from typing import Any

from django.core.management.base import CommandParser

from agency.terminal.command import DatabaseCommand
from agency.terminal.follow import note_if_no_worker
from agency.terminal.naming import add_run, find_run
from agency.terminal.screen import out
from projects.access import TERMINAL
from runs.operations.steering import approve_run


class Command(DatabaseCommand):
    help = "Approve the plan or the result that a run waits with."

    def add_arguments(self, parser: CommandParser) -> None:
        add_run(parser)

    def handle(self, *, project: str, number: int, **options: Any) -> None:
        run = find_run(project, number)
        what = run.waiting_for
        approve_run(TERMINAL, run, wait_id=run.wait_id)
        out.say(f"Approved the {what} of run {number}.")
        note_if_no_worker(run)
