"""Procrastinate's way to the database, made to outlast a restart of Postgres."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, LiteralString, TypeVar

from procrastinate import PsycopgConnector
from procrastinate.exceptions import ConnectorException
from psycopg import OperationalError

T = TypeVar("T")


class PatientConnector(PsycopgConnector):
    """Any error stops Procrastinate's worker, and with it each model call that is being paid for.

    So these wait for a Postgres that is restarting. Giving up is left to the pool's time limit.
    """

    async def listen_notify(self, *arguments: Any, **options: Any) -> None:
        while True:
            with suppress(ConnectorException):
                await super().listen_notify(*arguments, **options)
            await asyncio.sleep(0.5)

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        await _twice(partial(super().execute_query_async, query, **arguments))

    async def execute_query_all_async(self, query: LiteralString, **arguments: Any) -> list[Any]:
        return list(await _twice(partial(super().execute_query_all_async, query, **arguments)))

    async def execute_query_one_async(self, query: LiteralString, **arguments: Any) -> Any:
        """This takes jobs, so it is not tried again if the first try may have taken one."""
        row: dict[str, Any] = {}
        async with self.pool.connection() as held:
            try:
                row = await self.execute_query_one_async_with_connection(held, query, **arguments)
                await held.commit()
                return row
            except (ConnectorException, OperationalError):
                if row.get("id"):
                    raise
        return await super().execute_query_one_async(query, **arguments)


async def _twice(ask: Callable[[], Awaitable[T]]) -> T:
    with suppress(ConnectorException):
        return await ask()
    return await ask()
