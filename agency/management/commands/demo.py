import sys
from typing import Any

from agency.terminal.command import DatabaseCommand
from agency.terminal.follow import Follower, cancelling, watch
from agency.terminal.naming import command_for
from agency.terminal.report import report
from agency.terminal.result import RECORDED
from agency.terminal.screen import aside
from projects.access import TERMINAL
from runs.bridge import bridge
from runs.models import Run
from runs.operations.sample import start_sample


class Command(DatabaseCommand):
    help = "Play the recorded sample: a request and its follow-up. It needs no key or account."

    def handle(self, **options: Any) -> None:
        with Follower() as follower, cancelling(runs := start_sample(TERMINAL)):
            aside.say(RECORDED, "attention")
            follower.during(_play(runs))
        aside.say(f"\nTo get the files: {command_for('show', runs[-1])} --out sample")
        sys.exit(0 if all(run.succeeded for run in runs) else 1)


async def _play(runs: list[Run]) -> None:
    for run in runs:
        aside.say()
        await watch(run)
        await bridge(report, run)
