"""The one way from async code to the database."""

import asyncio
import select
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import ParamSpec, TypeVar

from django.db import connection

P = ParamSpec("P")
T = TypeVar("T")

# A thread for each run would exhaust the connection pool; one for all would make runs queue.
_THREADS = ThreadPoolExecutor(8, thread_name_prefix="bridge")
_TRUSTED_SECONDS = 5
_thread = threading.local()


async def bridge(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    def call() -> T:
        _drop_doubtful_connection()
        try:
            return function(*args, **kwargs)
        except BaseException:
            connection.close()
            raise
        finally:
            _thread.used_at = time.monotonic()

    # Not `run_in_executor` under a `shield`, which takes three turns of the loop to answer.
    loop, done = asyncio.get_running_loop(), asyncio.Event()
    job = _THREADS.submit(copy_context().run, call)
    job.add_done_callback(lambda _: loop.call_soon_threadsafe(done.set))
    try:
        await done.wait()
    except asyncio.CancelledError:
        # A thread cannot be stopped. Let it finish before anyone cleans up what it is using.
        await done.wait()
        raise
    return job.result()


def _drop_doubtful_connection() -> None:
    """A thread keeps its connection, as the pool's test of one costs as much as a query.

    A server that has gone leaves something to read. A network can also forget an idle connection
    without a word. In both cases the pool takes it back, and hands out one that it has tested.
    """
    if (held := connection.connection) is None:
        return
    if not held.closed and time.monotonic() - _thread.used_at < _TRUSTED_SECONDS:
        socket = select.poll()
        socket.register(held, select.POLLIN)
        if not socket.poll(0):
            return
    connection.close()
