"""The long-running parts that commands are made of."""

import asyncio
import signal
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import uvloop
from django.conf import settings

from agency.home import StartupError
from agency.programs import bubblewrap
from runs.jobs.scratch import scratch_folder
from runs.sandbox import Sandbox, SandboxError

T = TypeVar("T")


@contextmanager
def workshop() -> Iterator[tuple[Sandbox, Path]]:
    """This process's sandbox, tested, and its folder for checkouts."""
    home = settings.AGENCY_HOME
    with scratch_folder(home / "scratch") as scratch:
        slots = settings.AGENCY_SANDBOX_SLOTS or None
        try:
            sandbox = Sandbox(bubblewrap(), scratch, slots=slots, hidden=[home])
            asyncio.run(sandbox.test())
        except SandboxError as error:
            raise StartupError(str(error)) from None
        yield sandbox, scratch


def run_until_signal(main: Coroutine[Any, Any, T]) -> T | None:
    """Ctrl-C, SIGTERM or a closed terminal cancels `main` once, so that it can clean up."""

    async def supervise() -> T | None:
        task = asyncio.ensure_future(main)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                loop = asyncio.get_running_loop()
                loop.add_signal_handler(number, lambda: task.cancelling() or task.cancel())
        await asyncio.wait([task])
        return None if task.cancelled() else task.result()

    return uvloop.run(supervise())
