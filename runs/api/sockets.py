"""A list of events, followed over a WebSocket: one JSON message for each, from `?after=` on."""

import asyncio
import json
import logging
from io import BytesIO
from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from django.core.handlers.asgi import ASGIRequest
from django.db import Error as DatabaseError

from projects.access import Actor, recheck
from projects.api.auth import bearer
from projects.api.errors import handle_error
from projects.api.paging import whole_number
from projects.errors import Refusal
from projects.live.listener import watching
from runs.api.events import EventSerializer, Followed
from runs.api.waiting import PAUSE
from runs.bridge import bridge
from runs.pages.live import SHUT_OUT, TRY_AGAIN

BATCH = 200
log = logging.getLogger(__name__)


class EventSocket(AsyncWebsocketConsumer):
    def __init__(self, view: type[Followed]) -> None:
        super().__init__()
        self.view = view
        self.pushing: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        scope: Any = self.scope
        self.route = scope["url_route"]["kwargs"]
        try:
            request = ASGIRequest({**scope, "method": "GET"}, BytesIO())
            self.token = await bridge(bearer, request.headers)
            self.actor = Actor.of_token(self.token, "api")
            self.query = request.GET
            self.after = whole_number(self.query, "after", min_value=0) or 0
            subject = await bridge(self.view.subject, self.actor, self.query, **self.route)
        except Exception as error:
            await self._refuse(error)
            return
        await self.accept()
        self.pushing = asyncio.create_task(self._keep_up(subject.project.pk))

    async def disconnect(self, code: int) -> None:
        if self.pushing:
            self.pushing.cancel()

    async def _refuse(self, error: Exception) -> None:
        """The handshake fails as the same request would over HTTP."""
        refusal = handle_error(error, {"view": self})
        refusal["Content-Type"] = "application/json"
        headers = [(name.lower().encode(), value.encode()) for name, value in refusal.items()]
        send: Any = self.base_send  # Its types lack the denial response.
        start = {"status": refusal.status_code, "headers": headers}
        await send({"type": "websocket.http.response.start", **start})
        body = json.dumps(refusal.data).encode()
        await send({"type": "websocket.http.response.body", "body": body})

    def _read(self) -> tuple[list[Any], bool]:
        """The next events, and whether the run had ended before they were read."""
        subject = self.view.subject(recheck(self.actor), self.query, **self.route)
        events = subject.events.filter(number__gt=self.after)[:BATCH]
        return list(map(EventSerializer().to_representation, events)), subject.ended

    async def _keep_up(self, project_id: int) -> None:
        try:
            await self._push(project_id)
            await self.close(1000)
        except Refusal:
            await self.close(SHUT_OUT)
        except OSError:
            pass  # The client has left.
        except Exception:
            log.exception("Events could not be sent to a socket.")
            await self.close(TRY_AGAIN)

    async def _push(self, project_id: int) -> None:
        with watching(project_id, self.token.expires_at) as news:
            while await news.wait():
                news.clear()
                try:
                    events, ended = await bridge(self._read)
                except DatabaseError:
                    news.set()
                else:
                    for event in events:
                        await self.send(json.dumps(event))
                        self.after = event["number"]
                    if len(events) == BATCH:
                        news.set()
                    elif ended:
                        return
                await asyncio.sleep(PAUSE)
