"""Procrastinate's way to the database, made to outlast a restart of Postgres."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, LiteralString, TypeVar

from procrastinate import PsycopgConnector
from procrastinate.exceptions import ConnectorException
from psycopg import Error, OperationalError
from psycopg.errors import IdleInTransactionSessionTimeout

T = TypeVar("T")
Row = dict[str, Any]

_PATIENCE_SECONDS = 30
_CONNECTION_LOST = (OperationalError, IdleInTransactionSessionTimeout)
# The lock waits for the lost connection's transaction, if the server has not yet ended it.
_TAKER = "SELECT worker_id FROM procrastinate_jobs WHERE id = %(id)s FOR SHARE"


class PatientConnector(PsycopgConnector):
    """Any error stops Procrastinate's worker, and with it each model call that is being paid for.

    So these wait for a Postgres that is restarting.
    """

    async def listen_notify(self, *arguments: Any, **options: Any) -> None:
        while True:
            with suppress(ConnectorException):
                await super().listen_notify(*arguments, **options)
            await asyncio.sleep(0.5)

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        await _patiently(partial(super().execute_query_async, query, **arguments))

    async def execute_query_all_async(self, query: LiteralString, **arguments: Any) -> list[Row]:
        return list(await _patiently(partial(super().execute_query_all_async, query, **arguments)))

    async def execute_query_one_async(self, query: LiteralString, **arguments: Any) -> Row:
        return await _patiently(partial(self._ask, query, arguments))

    async def _ask(self, query: LiteralString, arguments: Row) -> Row:
        """This takes jobs, so it fails in a way that is tried again only if it took none."""
        row: Row = {}
        try:
            async with self.pool.connection() as held:  # It commits at the end.
                row = await self.execute_query_one_async_with_connection(held, query, **arguments)
        except _CONNECTION_LOST:
            if not row.get("id") or not await self._has_taken(row):
                raise
        return row

    async def _has_taken(self, job: Row) -> bool:
        try:
            takers = await self.execute_query_all_async(_TAKER, id=job["id"])
        except ConnectorException:
            # With no cause, it stops the worker. Only then would recovery free the job.
            raise ConnectorException from None
        return takers == [{"worker_id": job["worker_id"]}]


async def _patiently(ask: Callable[[], Awaitable[T]]) -> T:
    """One shutdown can end several connections in turn, so one more try is not enough."""
    deadline = math.inf
    while True:
        try:
            return await ask()
        except (ConnectorException, Error) as error:
            cause = error.__cause__ if isinstance(error, ConnectorException) else error
            deadline = min(deadline, time.monotonic() + _PATIENCE_SECONDS)
            if not isinstance(cause, _CONNECTION_LOST) or time.monotonic() >= deadline:
                raise
        await asyncio.sleep(0.1)
