"""The long-running parts that commands are made of."""

import asyncio
import os
import signal
import threading
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import uvloop
from django.conf import settings

from agency.home import StartupError
from agency.programs import bubblewrap, postgres_at_hand
from agency.terminal.signals import Stopped, stop_signals
from runs.sandbox import Sandbox, SandboxError
from runs.sandbox.scratch import scratch_folder

_GRACE_SECONDS = 5


@contextmanager
def workshop(*hidden: Path) -> Iterator[tuple[Sandbox, Path]]:
    """This process's sandbox, tested, and its folder for checkouts."""
    home = settings.AGENCY_HOME
    with scratch_folder(home / "scratch") as scratch:
        slots = settings.AGENCY_SANDBOX_SLOTS or None
        try:
            unseen = [home, *hidden]
            sandbox = Sandbox(
                bubblewrap(), scratch, slots=slots, hidden=unseen, postgres=postgres_at_hand()
            )
            asyncio.run(sandbox.test())
        except SandboxError as error:
            raise StartupError(str(error)) from None
        yield sandbox, scratch


def run_until_signal(main: Coroutine[Any, Any, object]) -> None:
    """A stop signal cancels `main` once, and `Stopped` is raised when it has cleaned up."""
    received: list[int] = []

    async def supervise() -> None:
        task, loop = asyncio.ensure_future(main), asyncio.get_running_loop()

        def stop(number: int, frame: object) -> None:
            if not received:
                received.append(number)
                loop.call_soon_threadsafe(task.cancel)
                _limit_clean_up(number)

        before = {number: signal.signal(number, stop) for number in stop_signals()}
        await asyncio.wait([task])
        if not received:  # Otherwise `stop` stays, so a second Ctrl-C cannot break the clean-up.
            for number, handler in before.items():
                signal.signal(number, handler)
        if not task.cancelled():
            task.result()

    uvloop.run(supervise())
    if received:
        raise Stopped(received[0])


def _limit_clean_up(number: int) -> None:
    """Each step of it would wait half a minute for a lost database, and runs survive a kill."""
    seconds = settings.AGENCY_WORKER_TIMEOUT + _GRACE_SECONDS

    def explain() -> None:
        from agency.terminal.screen import aside

        aside.last_words(
            f"Still waiting for the database or a request after {seconds:g} s, so this stops "
            "abruptly. A run that has not ended is not cancelled: the next worker carries it on, "
            "unless you use `agency cancel`."
        )

    # Apart, since writing to a paused terminal or a full pipe never returns.
    leave = partial(os._exit, 128 + number)
    for timer in (threading.Timer(seconds, explain), threading.Timer(seconds + 1, leave)):
        timer.daemon = True
        timer.start()
