from typing import Any

from django.core.management.base import CommandParser

from agency.terminal.command import DatabaseCommand
from agency.terminal.naming import add_project
from agency.terminal.result import show_bills
from agency.terminal.screen import aside, out
from projects.access import TERMINAL
from projects.operations.projects import find_project
from runs.billing.bill import PERIODS, usage_of


class Command(DatabaseCommand):
    help = "Show what a project's model calls used and cost, over time and by role."

    def add_arguments(self, parser: CommandParser) -> None:
        add_project(parser)
        parser.add_argument("--by", choices=PERIODS, default="day", help="in UTC (default: day)")

    def handle(self, *, project: str, by: str, **options: Any) -> None:
        total, periods = usage_of(find_project(TERMINAL, project), by)
        if not total.calls:
            aside.say(f"{project} has made no model calls.")
            return
        show_bills(out, by.title(), [(str(period.start), period.bill) for period in periods])
        show_bills(out, "Role", [*total.by_role.items(), ("total", total)])
