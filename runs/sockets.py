"""What the sockets of pages and of the API share: waiting for news, and pushing it."""

import asyncio
import logging
from contextlib import AbstractContextManager
from io import BytesIO
from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from django.core.handlers.asgi import ASGIRequest
from django.db import Error as DatabaseError

from projects.errors import Refusal
from runs.bridge import bridge

# Closing codes. htmx reconnects only after the last.
FINISHED, SHUT_OUT, TRY_AGAIN = 1000, 4403, 1011

log = logging.getLogger(__name__)


class PushingSocket(AsyncWebsocketConsumer):
    """It only sends, and starts after the event that the client names in `?after=`."""

    pause: float  # Seconds between pushes: news that comes faster is sent together.
    _pushing: asyncio.Task[None] | None = None

    def admit(self) -> None:
        """Find who asks and what they follow, or raise. It may use the database."""
        raise NotImplementedError

    async def refuse(self, error: Exception) -> None:
        """Fail the handshake for what `admit` has raised."""
        raise NotImplementedError

    def watch(self) -> AbstractContextManager[asyncio.Event]:
        """A flag that is set whenever there may be news."""
        raise NotImplementedError

    async def push(self, news: asyncio.Event) -> bool:
        """Check access again, and send what is new. Returns whether more can come."""
        raise NotImplementedError

    async def connect(self) -> None:
        scope: Any = self.scope
        self.route: dict[str, Any] = scope["url_route"]["kwargs"]
        try:
            self.request = ASGIRequest({**scope, "method": "GET"}, BytesIO())
            await bridge(self.admit)
        except Exception as error:
            await self.refuse(error)
            return
        await self.accept()
        self._pushing = asyncio.create_task(self._keep_up())

    async def disconnect(self, code: int) -> None:
        if self._pushing:
            self._pushing.cancel()

    async def _keep_up(self) -> None:
        try:
            await self._push_until_finished()
            await self.close(FINISHED)
        except Refusal:
            await self.close(SHUT_OUT)
        except OSError:
            pass  # The client has left.
        except Exception:
            log.exception("%s could not push its news.", type(self).__name__)
            await self.close(TRY_AGAIN)

    async def _push_until_finished(self) -> None:
        with self.watch() as news:
            while await news.wait():
                news.clear()
                try:
                    if not await self.push(news):
                        return
                except DatabaseError:
                    news.set()  # Try again until the database is back.
                await asyncio.sleep(self.pause)
