from typing import Any

from django.core.management.base import CommandParser

from agency.terminal.command import DatabaseCommand
from agency.terminal.naming import add_run, find_run
from agency.terminal.screen import out
from projects.access import TERMINAL
from runs.operations.steering import cancel_run


class Command(DatabaseCommand):
    help = "Cancel a run. Its draft is kept."

    def add_arguments(self, parser: CommandParser) -> None:
        add_run(parser)

    def handle(self, *, project: str, number: int, **options: Any) -> None:
        cancel_run(TERMINAL, find_run(project, number))
        out.say(f"Run {number} is cancelled.")
