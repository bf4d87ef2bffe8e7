from typing import Any

from django.core.management.base import CommandParser

from agency.terminal.command import DatabaseCommand
from agency.terminal.naming import add_run, find_run
from agency.terminal.screen import out
from projects.access import TERMINAL
from runs.operations.steering import adopt_draft


class Command(DatabaseCommand):
    help = "Make a failed or cancelled run's draft the head, on your own authority."

    def add_arguments(self, parser: CommandParser) -> None:
        add_run(parser)

    def handle(self, *, project: str, number: int, **options: Any) -> None:
        run = adopt_draft(TERMINAL, find_run(project, number))
        out.say(f"Adopted the draft of run {number} as {run.revision:.8}, without the gate.")
