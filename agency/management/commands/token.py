from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from agency.startup import prepare_database
from projects.operations.accounts import issue_token


class Command(BaseCommand):
    help = "Print a new API token for a user. The user is created if new."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--admin", action="store_true", help="make the user an administrator")

    def handle(self, *, user: str, admin: bool, **options: Any) -> None:
        prepare_database()
        self.stdout.write(issue_token(user, admin=admin))
