"""The one way from async code to the database."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import ParamSpec, TypeVar

from django.db import close_old_connections

P = ParamSpec("P")
T = TypeVar("T")

# A thread for each run would exhaust the connection pool; one for all would make runs queue.
_THREADS = ThreadPoolExecutor(8, thread_name_prefix="bridge")


async def bridge(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    def call() -> T:
        try:
            return function(*args, **kwargs)
        finally:
            close_old_connections()

    future = asyncio.get_running_loop().run_in_executor(_THREADS, copy_context().run, call)
    try:
        return await asyncio.shield(future)
    except asyncio.CancelledError:
        # A thread cannot be stopped. Let it finish before anyone cleans up what it is using.
        await asyncio.gather(future, return_exceptions=True)
        raise
