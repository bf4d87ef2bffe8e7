import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agency.terminal.command import DatabaseCommand
from agency.terminal.follow import Follower, print_progress, watch
from agency.terminal.naming import add_run, find_run
from agency.terminal.report import add_report_options, report


class Command(DatabaseCommand):
    help = "Follow a run from its first step, as `agency run` does. Ctrl-C only stops watching."

    def add_arguments(self, parser: CommandParser) -> None:
        add_run(parser, optional=True)
        add_report_options(parser)

    def handle(
        self, *, project: str, number: int | None, folder: Path | None, as_json: bool, **_: Any
    ) -> None:
        run = find_run(project, number)
        if run.ended:
            print_progress(run)
        else:
            with Follower() as follower:
                follower.during(watch(run))
        report(run, folder=folder, as_json=as_json)
        sys.exit(0 if run.succeeded else 1)
