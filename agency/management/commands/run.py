import signal
import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction

from agency.model_settings import warn_of_half_endpoint
from agency.terminal.command import DatabaseCommand
from agency.terminal.follow import Follower, cancelling, watch
from agency.terminal.naming import add_project, find_run
from agency.terminal.report import add_report_options, report
from agency.terminal.signals import Stopped
from agency.terminal.stdin import at_terminal, text_or_input
from projects.access import TERMINAL
from projects.budget import parse_budget
from projects.errors import Refusal
from projects.http.bodies import parse_object
from projects.operations.projects import find_or_create_project
from projects.workspace.paths import MAX_FILE_BYTES, check_size
from runs.operations.configured_endpoint import endpoint_from_environment
from runs.operations.endpoints import default_endpoint
from runs.operations.start import start_run


class Command(DatabaseCommand):
    help = (
        "Carry out one request, with or without a server running. The project is created if it is "
        "new. Ctrl-C cancels the run. The exit status is 0 only if it is delivered or answered."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        add_project(parser)
        parser.add_argument(
            "request", metavar="REQUEST", nargs="?", help="what you want; - reads standard input"
        )
        parser.add_argument(
            "--check",
            metavar="CMD",
            dest="checks",
            action="append",
            default=[],
            help="a command that must pass on the result; may be repeated",
        )
        parser.add_argument(
            "--continue",
            metavar="N",
            dest="earlier",
            type=int,
            help="go on from the draft of this failed or cancelled run; REQUEST is then optional",
        )
        parser.add_argument(
            "--budget",
            metavar="AMOUNT",
            help="the most to spend, such as 500k (tokens) or 5usd (default: the project's)",
        )
        parser.add_argument(
            "--attach",
            metavar="FILE",
            action="append",
            type=Path,
            default=[],
            help="a file for the roles to read; may be repeated",
        )
        parser.add_argument(
            "--schema", metavar="FILE", type=Path, help="a JSON Schema that the data must fit"
        )
        parser.add_argument(
            "--intent",
            default="",
            help="skip the scheduler, and give the request to this capability, such as draft_email",
        )
        add_report_options(parser)

    def handle(
        self,
        *,
        project: str,
        request: str | None,
        checks: list[str],
        earlier: int | None,
        budget: str | None,
        attach: list[Path],
        schema: Path | None,
        intent: str,
        folder: Path | None,
        as_json: bool,
        **options: Any,
    ) -> None:
        if request is None and earlier is None:
            self.create_parser("agency", "run").error("give a REQUEST, or --continue N")
        request = text_or_input(request or "")
        continues = None if earlier is None else find_run(project, earlier)
        attachments = [(file.name, _read(file)) for file in attach]
        shape = _schema(schema) if schema else None
        warn_of_half_endpoint()
        endpoint = endpoint_from_environment() or default_endpoint()
        with Follower() as follower:
            with transaction.atomic():  # A refused request leaves no new project behind.
                run = start_run(
                    TERMINAL,
                    find_or_create_project(TERMINAL, project),
                    request,
                    checks=[{"command": command} for command in checks],
                    budget=None if budget is None else parse_budget(budget),
                    unattended=not at_terminal(),
                    continues=continues,
                    intent=intent,
                    attachments=attachments,
                    schema=shape,
                    endpoint=endpoint,
                )
            try:
                with cancelling([run]):
                    follower.during(watch(run))
            except Stopped as stop:
                if stop.number != signal.SIGHUP:
                    report(run, as_json=as_json)
                raise
        report(run, folder=folder, as_json=as_json)
        sys.exit(0 if run.succeeded else 1)


def _read(file: Path) -> bytes:
    try:
        with file.open("rb") as opened:
            data = opened.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Refusal(f"Cannot read {file}: {error.strerror}.") from None
    check_size(str(file), len(data))
    return data


def _schema(file: Path) -> dict[str, Any]:
    return parse_object(_read(file), "schema")
