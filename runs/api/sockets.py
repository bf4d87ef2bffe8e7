"""A list of events, followed over a WebSocket: one JSON message for each, from `?after=` on."""

import asyncio
import json
from contextlib import AbstractContextManager
from typing import Any

from projects.access import Actor, recheck
from projects.api.common.auth import bearer
from projects.api.common.errors import handle_error
from projects.api.common.paging import whole_number
from projects.live.listener import watching
from runs.api.events import EventSerializer, Followed
from runs.api.long_polls import PAUSE
from runs.bridge import bridge
from runs.sockets import PushingSocket

BATCH = 200


class EventSocket(PushingSocket):
    pause = PAUSE

    def __init__(self, view: type[Followed]) -> None:
        super().__init__()
        self.view = view

    def admit(self) -> None:
        self.token = bearer(self.request.headers)
        self.actor = Actor.of_token(self.token, "api")
        self.after = whole_number(self.request.GET, "after", min_value=0) or 0
        self.project_id = self.view.subject(self.actor, self.request.GET, **self.route).project.pk

    async def refuse(self, error: Exception) -> None:
        """The handshake fails as the same request would over HTTP."""
        refusal = handle_error(error, {"view": self})
        refusal["Content-Type"] = "application/json"
        headers = [(name.lower().encode(), value.encode()) for name, value in refusal.items()]
        send: Any = self.base_send  # Its types lack the denial response.
        start = {"status": refusal.status_code, "headers": headers}
        await send({"type": "websocket.http.response.start", **start})
        body = json.dumps(refusal.data).encode()
        await send({"type": "websocket.http.response.body", "body": body})

    def watch(self) -> AbstractContextManager[asyncio.Event]:
        return watching(self.project_id, self.token.expires_at)

    async def push(self, news: asyncio.Event) -> bool:
        events, ended = await bridge(self._read)
        for event in events:
            await self.send(json.dumps(event))
            self.after = event["number"]
        if len(events) == BATCH:
            news.set()
            return True
        return not ended

    def _read(self) -> tuple[list[Any], bool]:
        """The next events, and whether the run had ended before they were read."""
        subject = self.view.subject(recheck(self.actor), self.request.GET, **self.route)
        events = subject.events.filter(number__gt=self.after)[:BATCH]
        return list(map(EventSerializer().to_representation, events)), subject.ended
