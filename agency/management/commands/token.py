from typing import Any

from django.core.management.base import CommandParser

from agency.terminal.command import DatabaseCommand
from projects.operations.accounts import issue_token


class Command(DatabaseCommand):
    help = "Print a new API token for a user. The user is created if new."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user", metavar="USER")
        parser.add_argument("--admin", action="store_true", help="make the user an administrator")

    def handle(self, *, user: str, admin: bool, **options: Any) -> None:
        self.stdout.write(issue_token(user, admin=admin))
