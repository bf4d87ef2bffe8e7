"""The base classes of the commands."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from agency import startup
from agency.terminal.signals import raise_on_signals


class AgencyCommand(BaseCommand):
    """A command of the product's own. It opens the database itself, if and when it needs it."""

    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }
    has_actions = False

    def create_parser(self, prog_name: str, subcommand: str, **options: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **options)
        if not self.has_actions:  # Or `run PROJECT --json REQUEST` would lose its request.
            parser.parse_args = parser.parse_intermixed_args  # type: ignore[method-assign]
        return parser

    def execute(self, *arguments: Any, **options: Any) -> None:
        raise_on_signals()
        super().execute(*arguments, **options)


class DatabaseCommand(AgencyCommand):
    """The database is up and migrated for the whole of `handle`."""

    def execute(self, *arguments: Any, **options: Any) -> None:
        raise_on_signals()
        with ready_database():
            super().execute(*arguments, **options)


@contextmanager
def ready_database() -> Iterator[None]:
    with startup.database():
        startup.prepare_database()
        yield
