"""An endpoint's cap on calls in flight, held across workers by Postgres advisory locks."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import psycopg
from django.conf import settings
from django.db import OperationalError
from procrastinate.contrib.django.utils import connector_params

_POLL_SECONDS = 0.1
_SPACE = 0x536C0000  # Added to the endpoint's id, away from other users of advisory locks.
Slot = tuple[int, int]


class Slots:
    """One connection holds all of a worker's locks, so a worker that dies frees them."""

    def __init__(self) -> None:
        self._connection: psycopg.AsyncConnection | None = None
        self._connecting = asyncio.Lock()
        self._queues: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._mine: set[Slot] = set()  # Postgres would grant a session its own lock again.

    @asynccontextmanager
    async def hold(self, endpoint_id: int, cap: int | None) -> AsyncIterator[None]:
        if not cap:
            yield
            return
        async with self._queues[endpoint_id]:
            # Its own calls poll too, or a busy worker would never let another have a turn.
            while not (slot := await self._take(_SPACE + endpoint_id, cap)):
                await asyncio.sleep(_POLL_SECONDS)
        try:
            yield
        finally:
            await asyncio.shield(self._free(slot))

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()

    async def _take(self, space: int, cap: int) -> Slot | None:
        for slot in ((space, number) for number in range(cap)):
            if slot in self._mine:
                continue
            try:
                taken = await self._ask("SELECT pg_try_advisory_lock(%s, %s)", slot)
            except asyncio.CancelledError:
                await asyncio.shield(self._free(slot))  # The lock may have been granted.
                raise
            if taken:
                self._mine.add(slot)
                return slot
        return None

    async def _free(self, slot: Slot) -> None:
        self._mine.add(slot)
        with suppress(OperationalError):  # A lost connection has freed it.
            await self._ask("SELECT pg_advisory_unlock(%s, %s)", slot)
        self._mine.discard(slot)

    async def _ask(self, query: str, slot: Slot) -> bool:
        for _ in range(2):  # The first try may find that the server has closed the connection.
            with suppress(psycopg.OperationalError):
                cursor = await (await self._connected()).execute(query.encode(), slot)
                return await cursor.fetchone() == (True,)
        raise OperationalError("The database did not answer.")

    async def _connected(self) -> psycopg.AsyncConnection:
        async with self._connecting:
            if self._connection is None or self._connection.closed:
                # A paused worker keeps a slot no longer than its call could have lasted.
                seconds = min(int(settings.AGENCY_CALL_SECONDS) + 10, 2_000_000)
                given = connector_params()
                given["options"] = f"-c idle_session_timeout={seconds}s"
                self._connection = await psycopg.AsyncConnection.connect(**given, autocommit=True)
            return self._connection
