from typing import Any

from django.core.management.base import CommandParser

from agency.terminal.command import DatabaseCommand
from agency.terminal.follow import note_if_no_worker
from agency.terminal.naming import add_run, find_run
from agency.terminal.screen import out
from agency.terminal.stdin import text_or_input
from projects.access import TERMINAL
from runs.operations.steering import send_message

_DONE = {
    "answer": "Answered run {}.",
    "plan": "Sent the plan of run {} back.",
    "result": "Sent the result of run {} back.",
    "budget": "Run {} hears this once its budget is raised, with `agency budget`.",
}


class Command(DatabaseCommand):
    help = "Answer a run's question, send its plan or result back, or speak to it as it works."

    def add_arguments(self, parser: CommandParser) -> None:
        add_run(parser)
        parser.add_argument("text", metavar="TEXT", help="- reads standard input")

    def handle(self, *, project: str, number: int, text: str, **options: Any) -> None:
        text = text_or_input(text)
        run = find_run(project, number)
        done = _DONE.get(run.waiting_for, "Run {} hears this at its next step.")
        send_message(TERMINAL, run, text)
        out.say(done.format(number))
        note_if_no_worker(run)
