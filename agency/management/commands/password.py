from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from agency.terminal.command import DatabaseCommand
from projects.access import TERMINAL
from projects.operations.links import offer_reset
from projects.operations.users import find_user


class Command(DatabaseCommand):
    help = (
        "Print a link at which a user sets a new password. It works once, within a day. "
        "It starts with AGENCY_URL, or else with the default address of `agency serve`."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user", metavar="USER")

    def handle(self, *, user: str, **options: Any) -> None:
        _, path = offer_reset(TERMINAL, find_user(user).pk)
        self.stdout.write((settings.AGENCY_URL or "http://127.0.0.1:8000") + path)
