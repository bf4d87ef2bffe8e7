from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agency.terminal.command import DatabaseCommand
from agency.terminal.follow import note_if_no_worker
from agency.terminal.naming import add_run, find_run
from agency.terminal.report import add_report_options, report
from agency.terminal.result import show_diff
from agency.terminal.screen import aside, out


class Command(DatabaseCommand):
    help = "Show a run's result, or what it waits for, and its bill."

    def add_arguments(self, parser: CommandParser) -> None:
        add_run(parser, optional=True)
        parser.add_argument("--diff", action="store_true", help="show its changes line by line")
        add_report_options(parser)

    def handle(
        self,
        *,
        project: str,
        number: int | None,
        diff: bool,
        folder: Path | None,
        as_json: bool,
        **options: Any,
    ) -> None:
        run = find_run(project, number)
        report(run, folder=folder, as_json=as_json)
        if diff:
            show_diff(aside if as_json else out, run)
        note_if_no_worker(run)
