"""Putting a waiting run's question to the person at the terminal."""

import os
import select
import sys
import termios

from agency.terminal.result import show_diff, show_wanted
from agency.terminal.screen import aside
from projects.access import TERMINAL
from projects.budget import parse_budget
from projects.errors import Refusal
from runs.bridge import bridge
from runs.models import Run
from runs.operations.budget import set_budget
from runs.operations.steering import approve_run, send_message

_PROMPTS = {
    "answer": "Your answer: ",
    "budget": "A new total, such as 8m (tokens) or 5usd: ",
    "plan": 'Approve the plan? Type "yes", or what should change: ',
    "result": 'Approve the result? Type "yes", "diff", or what should change: ',
}


async def ask(run: Run) -> None:
    """Returns when the run has its answer, from here or elsewhere. Ctrl-D raises EOFError."""
    await bridge(show_wanted, aside, run)
    aside.say()
    termios.tcflush(0, termios.TCIFLUSH)  # What was typed before the question does not answer it.
    waiting_for = run.waiting_for  # An operation refreshes the run, even one that refuses.
    while (text := await _read(_PROMPTS[waiting_for], run)) is not None:
        try:
            if await bridge(_act_on, run, waiting_for, text):
                return
        except Refusal as refusal:
            aside.say(str(refusal), "bad")
    termios.tcflush(0, termios.TCIFLUSH)
    aside.say("\nThat was settled elsewhere.", "attention")


def _act_on(run: Run, waiting_for: str, text: str) -> bool:
    """Returns whether that settles the question."""
    word = text.lower().rstrip(".!")
    approving = waiting_for in (Run.WaitingFor.PLAN, Run.WaitingFor.RESULT)
    if approving and word == "diff":
        show_diff(aside, run)
        return False
    if approving and word in ("n", "no"):
        aside.say("Say what should change, or press Ctrl-C.")
        return False
    if approving and word in ("y", "yes"):
        approve_run(TERMINAL, run, wait_id=run.wait_id)
    elif waiting_for == Run.WaitingFor.BUDGET:
        set_budget(TERMINAL, run, parse_budget(text))
    else:
        send_message(TERMINAL, run, text)
    return True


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
