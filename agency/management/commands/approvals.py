from typing import Any

from django.core.management.base import CommandParser

from agency.terminal.command import DatabaseCommand
from agency.terminal.naming import add_project
from agency.terminal.screen import out
from projects.access import TERMINAL
from projects.models import Project
from projects.operations.projects import find_or_create_project, find_project, update_project


class Command(DatabaseCommand):
    help = "Show or set what a person must approve. Setting it creates the project if it is new."

    def add_arguments(self, parser: CommandParser) -> None:
        add_project(parser)
        parser.add_argument("--plan", choices=["never", "always"], help="before the work starts")
        parser.add_argument(
            "--result",
            choices=Project.ResultApproval.values,
            help="before the head moves; unverified asks unless the result is verified",
        )

    def handle(self, *, project: str, plan: str | None, result: str | None, **options: Any) -> None:
        if plan or result:
            found = update_project(
                TERMINAL,
                find_or_create_project(TERMINAL, project),
                approve_plan=None if plan is None else plan == "always",
                approve_result=result,
            )
        else:
            found = find_project(TERMINAL, project)
        out.say(f"Approvals in {found.name}", "title")
        out.say(f"  plan: {'always' if found.approve_plan else 'never'}")
        out.say(f"  result: {found.approve_result}")
