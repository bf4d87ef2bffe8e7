"""Putting a waiting run's question to the person at the terminal."""

import os
import select
import sys
import termios
from collections.abc import Callable
from functools import partial

from agency.terminal.result import show_diff, show_wanted
from agency.terminal.screen import aside
from projects.access import TERMINAL
from projects.budget import parse_budget
from projects.errors import Refusal
from runs.bridge import bridge
from runs.models import Run
from runs.operations.budget import set_budget
from runs.operations.steering import approve_run, send_message


def at_terminal() -> bool:
    return os.isatty(0) and os.isatty(2)


async def ask(run: Run) -> None:
    """Returns when the run has its answer, from here or elsewhere. Ctrl-D raises EOFError."""
    await bridge(show_wanted, aside, run)
    aside.say()
    termios.tcflush(0, termios.TCIFLUSH)  # What was typed before the question does not answer it.
    approving = run.waiting_for in (Run.WaitingFor.PLAN, Run.WaitingFor.RESULT)
    raising = run.waiting_for == Run.WaitingFor.BUDGET
    prompt = "A new total, such as 8m (tokens) or 5usd: " if raising else "Your answer: "
    if approving:
        diff = ', "diff"' * (run.waiting_for == Run.WaitingFor.RESULT)
        prompt = f'Approve the {run.waiting_for}? Type "yes"{diff}, or what should change: '
    while (text := await _read(prompt, run)) is not None:
        word = text.lower().rstrip(".!")
        act: Callable[[], object] = partial(send_message, TERMINAL, run, text)
        if raising:
            act = partial(_raise_budget, run, text)
        elif approving and word in ("y", "yes"):
            act = partial(approve_run, TERMINAL, run)
        elif approving and word == "diff":
            await bridge(show_diff, aside, run)
            continue
        elif approving and word in ("n", "no"):
            aside.say("Say what should change, or press Ctrl-C.")
            continue
        try:
            await bridge(act)
            return
        except Refusal as refusal:
            aside.say(str(refusal), "bad")
    termios.tcflush(0, termios.TCIFLUSH)
    aside.say("\nThat was settled elsewhere.", "attention")


def _raise_budget(run: Run, text: str) -> None:
    set_budget(TERMINAL, run, parse_budget(text))


async def _read(prompt: str, run: Run) -> str | None:
    """What was typed or pasted, or None once the run no longer waits at this step.

    It polls, because an event loop that watched the terminal would make it non-blocking for the
    shell too, and a thread that read from it could not be stopped.
    """
    aside.say(prompt, "title", end="")
    waiting = Run.objects.filter(pk=run.pk, job_id=run.job_id, status=Run.Status.WAITING)
    while True:
        typed = b""
        # After a line, a moment's wait brings in the further lines of a paste.
        while await bridge(_has_input, 0.02 if typed else 0.25):
            if not (data := os.read(0, 65536)):
                aside.say()
                raise EOFError
            typed += data
        if not await bridge(waiting.exists):
            return None
        if typed:
            return typed.decode(sys.stdin.encoding, "replace").strip()


def _has_input(seconds: float) -> bool:
    return bool(select.select([0], [], [], seconds)[0])
