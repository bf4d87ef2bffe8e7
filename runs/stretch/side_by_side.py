"""Jobs that run side by side, and stop as one."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar

T = TypeVar("T")


async def together(jobs: Iterable[Awaitable[T]]) -> list[T]:
    """Run side by side. The first error stops the rest, and is raised once they have stopped."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        # Not `gather`: it passes a cancellation on, and the second one below would cut short
        # whatever a job does to clean up.
        for finished in asyncio.as_completed(tasks):
            await finished
        return [task.result() for task in tasks]
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
