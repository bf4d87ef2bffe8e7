"""Waking watchers when a project has new events, over one connection for the whole process."""

import asyncio
import logging
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import psycopg
from django.utils import timezone
from procrastinate.contrib.django.utils import connector_params
from psycopg.pq.abc import PGconn

from projects.events import CHANNEL
from projects.live import glimpses
from projects.live.glimpses import Glimpse

ANY_PROJECT = 0
# This connection only reads, so nothing else would tell that a network has forgotten it.
_KEEP_ALIVE = {
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
}

log = logging.getLogger(__name__)
# By project: each watcher's flag, and whether it wants to hear of a run's steps.
_watchers: defaultdict[int, dict[asyncio.Event, bool]] = defaultdict(dict)
_hearers: defaultdict[str, set[Callable[[Glimpse], None]]] = defaultdict(set)
_closing = threading.Event()


@contextmanager
def watching(
    project_id: int, expires_at: datetime | None = None, *, steps: bool = True
) -> Iterator[asyncio.Event]:
    """A flag that starts set, and is set again whenever there may be news.

    Wait for it, clear it, and then read the events after the last number seen. It is also set
    just after `expires_at`, when the watcher's token ends. Without `steps`, the engine sets it
    only when a run ends or waits.
    """
    news = asyncio.Event()
    news.set()
    _watchers[project_id][news] = steps
    alarm = None
    if expires_at:
        seconds = (expires_at - timezone.now()).total_seconds()
        alarm = asyncio.get_running_loop().call_later(seconds + 1, news.set)
    try:
        yield news
    finally:
        if alarm:
            alarm.cancel()
        del _watchers[project_id][news]
        if not _watchers[project_id]:
            del _watchers[project_id]


@contextmanager
def hearing(run_id: str, hear: Callable[[Glimpse], None]) -> Iterator[None]:
    """Pass on what the run's models are writing."""
    _hearers[run_id].add(hear)
    try:
        yield
    finally:
        _hearers[run_id].discard(hear)
        if not _hearers[run_id]:
            del _hearers[run_id]


async def listen() -> None:
    """Runs until cancelled. A process that has watchers runs it once."""
    _closing.clear()
    try:
        await _listen()
    finally:
        _closing.set()
        for project_id in _watchers:
            _wake(project_id)


def is_closing() -> bool:
    """Whether the process is stopping, so that no more news will come."""
    return _closing.is_set()


async def _listen() -> None:
    while True:
        try:
            options: dict[str, Any] = {**_KEEP_ALIVE, **connector_params(), "autocommit": True}
            async with await psycopg.AsyncConnection.connect(**options) as connection:
                await connection.execute(f"LISTEN {CHANNEL}; LISTEN {glimpses.CHANNEL}")
                for project_id in _watchers:  # Notices may have been missed while it was away.
                    _wake(project_id)
                await _read_notices(connection.pgconn)
        except psycopg.Error as error:
            log.warning("Live updates lost the database (%s).", type(error).__name__)
            await asyncio.sleep(0.5)


async def _read_notices(connection: PGconn) -> None:
    """Not `Connection.notifies`, which sets up its wait anew for each one, and polls when idle."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    socket = os.dup(connection.socket)  # A copy, as libpq closes its own when the server goes.
    loop.add_reader(socket, readable.set)
    try:
        while True:
            await readable.wait()
            readable.clear()
            connection.consume_input()
            while notice := connection.notifies():
                if notice.relname.decode() == CHANNEL:
                    project, _, step = notice.extra.partition(b" ")
                    _wake(int(project), is_step=bool(step))
                    _wake(ANY_PROJECT, is_step=bool(step))
                else:
                    _pass_on(Glimpse.parse(notice.extra.decode()))
    finally:
        loop.remove_reader(socket)
        os.close(socket)


def _pass_on(glimpse: Glimpse) -> None:
    for hear in _hearers.get(glimpse.run, ()):
        hear(glimpse)


def _wake(project_id: int, *, is_step: bool = False) -> None:
    for news, wants_steps in _watchers.get(project_id, {}).items():
        if wants_steps or not is_step:
            news.set()
