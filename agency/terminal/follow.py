"""Following runs live, and carrying them in this process if no worker is there to do it."""

import asyncio
import signal
from collections.abc import Coroutine, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from django.db import InterfaceError, OperationalError, connection

from agency.services import run_until_signal, workshop
from agency.terminal.naming import command_for
from agency.terminal.questions import ask
from agency.terminal.result import next_steps
from agency.terminal.screen import aside
from agency.terminal.signals import Stopped
from agency.terminal.stdin import at_terminal
from projects.access import TERMINAL
from projects.errors import Conflict, NotFound
from projects.live.listener import listen, watching
from projects.models import Event
from runs.bridge import bridge
from runs.jobs.recovery import live_workers
from runs.models import Run
from runs.operations.steering import cancel_run
from runs.progress.lines import describe
from runs.sandbox import Sandbox

_DATABASE_AWAY = (OperationalError, InterfaceError)
_UNDER_WAY = (Run.Status.QUEUED, Run.Status.RUNNING)


class Follower(ExitStack):
    """Enter it before starting a run: if this process must carry the run, it tests the sandbox."""

    _workshop: tuple[Sandbox, Path] | None = None

    def __enter__(self) -> "Follower":
        self._stand_in_if_needed()
        return self

    def during(self, watcher: Coroutine[Any, Any, None]) -> None:
        """Keep news coming, and runs moving, until the watcher returns."""
        connection.close()  # Held through a restart of Postgres, it would fail the next query.
        run_until_signal(self._during(watcher))

    async def _during(self, watcher: Coroutine[Any, Any, None]) -> None:
        jobs = [asyncio.ensure_future(job) for job in (watcher, listen(), self._work())]
        try:
            done, _ = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for job in jobs:
                job.cancel()
            await asyncio.gather(*jobs, return_exceptions=True)

    async def _work(self) -> None:
        while self._workshop is None:
            await asyncio.sleep(0.5)
            with suppress(*_DATABASE_AWAY):
                await bridge(self._stand_in_if_needed)
            if self._workshop:
                aside.say("No worker is left, so this command carries on itself.", "attention")
        # The engine is a large import, which only a process that works needs.
        from runs.jobs.worker import work

        await work(*self._workshop)

    def _stand_in_if_needed(self) -> None:
        if not live_workers().exists():
            self._workshop = self.enter_context(workshop())


@contextmanager
def cancelling(runs: Sequence[Run]) -> Iterator[None]:
    """Ctrl-C or SIGTERM in this block cancels the runs. A lost terminal only leaves them."""
    try:
        yield
    except Stopped as stop:
        if stop.number != signal.SIGHUP:
            for run in reversed(runs):  # Or the end of one would start the next.
                with suppress(Conflict):  # It ended just before.
                    cancel_run(TERMINAL, run)
        raise


def print_progress(run: Run, seen: int = 0) -> int:
    """Print the run's events after this number, and return the last one's."""
    for event in Event.objects.filter(run_id=run.pk, number__gt=seen).order_by("number"):
        seen = event.number
        if line := describe(event):
            aside.entry(event.who, line.text, line.tone)
    return seen


def note_if_no_worker(run: Run) -> None:
    if run.status in _UNDER_WAY and not live_workers().exists():
        carry = command_for("watch", run)
        aside.say(f"No worker is running. To carry on: {carry}, or agency serve", "attention")


async def watch(run: Run) -> None:
    """Returns when the run has ended, or waits for a person who is not at this terminal."""
    progress = _Progress(run)
    with watching(run.project_id) as news:
        while True:
            with aside.busy("Working"):
                while await progress.catch_up(news):
                    pass
            if run.ended or not at_terminal():
                return
            try:
                await ask(run)
            except EOFError:
                return
            except _DATABASE_AWAY:
                aside.say("\nThe database is not answering. The question follows again.", "bad")
            news.set()


class _Progress:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.seen = 0
        self.ahead: tuple[int, str] | None = None

    async def catch_up(self, news: asyncio.Event) -> bool:
        """Wait for news and print it. Returns whether the run is still on its way."""
        await news.wait()
        news.clear()
        try:
            await bridge(self._print_news)
        except Run.DoesNotExist:
            raise NotFound("The project was deleted.") from None
        except _DATABASE_AWAY:
            await asyncio.sleep(0.5)
            news.set()
            return True
        return self.run.status in _UNDER_WAY

    def _print_news(self) -> None:
        self.run.refresh_from_db()  # First, so that every event before its end is printed.
        self.seen = print_progress(self.run, self.seen)
        if self.run.status == Run.Status.QUEUED:
            self._explain_queue()

    def _explain_queue(self) -> None:
        active = self.run.project.runs.filter(status__in=Run.ACTIVE).first()
        if active is None or self.ahead == (active.number, active.status):
            return
        self.ahead = (active.number, active.status)
        behind = f"Queued behind run {active.number}"
        if active.status == Run.Status.WAITING:
            steps = [active.question, command_for("show", active), *next_steps(active)]
            aside.section(f"{behind}, which waits for a person", steps, "attention")
        else:
            aside.say(f"{behind}.", "attention")
