"""Pushing changed parts of a page to htmx's WebSocket extension.

A page and each push name the last event that they cover, and a socket starts from the number in
its `?after=`. Nothing else is remembered, so any process can take over after any break.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from typing import Any
from urllib.parse import urlsplit

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import SuspiciousOperation
from django.core.handlers.asgi import ASGIRequest
from django.db import Error as DatabaseError
from django.template.loader import render_to_string
from django.utils import translation

from projects.access import Actor
from projects.errors import Forbidden, Refusal
from projects.live.glimpses import Glimpse
from projects.live.listener import hearing, watching
from projects.models import Project, User
from projects.pages.common.base import Context, number
from projects.pages.language import language_of
from runs.bridge import bridge

SHUT_OUT, TRY_AGAIN = 4403, 1011  # htmx reconnects after the second, and not after the first.

log = logging.getLogger(__name__)
Part = tuple[str, Context]


class Feed:
    """One look at a page's subject. It is made anew for each push, and refuses an outsider."""

    project: Project
    pause = 0.25  # Seconds between pushes: events that come faster are rendered together.
    run_id = ""  # The run whose models' text the page shows as it is written.

    @property
    def watched(self) -> int:
        return self.project.pk

    @property
    def cursor(self) -> int:
        return self.project.last_event

    def has_news(self, after: int) -> bool:
        return self.cursor > after

    def writing(self, glimpses: list[Glimpse]) -> tuple[list[Glimpse], list[Part]]:
        """Those that the journal has not overtaken, and the templates that show them."""
        return [], []

    def parts(self, after: int) -> list[Part]:
        """The templates to render for the events from `after` to `project.last_event`."""
        raise NotImplementedError


class Live(AsyncWebsocketConsumer):
    def __init__(self, feed: Callable[..., Feed]) -> None:
        super().__init__()
        self.feed = feed
        self.pushing: asyncio.Task[None] | None = None
        self.heard: dict[int, Glimpse] = {}  # The latest of each envelope.
        self.shown: list[Glimpse] | None = None  # Unknown on a page that has reconnected.

    async def connect(self) -> None:
        scope: Any = self.scope
        self.arguments = scope["url_route"]["kwargs"]
        try:
            self.request = ASGIRequest({**scope, "method": "GET"}, BytesIO())
            self._check_origin()
            self.after = number(self.request.GET, "after") or 0
            feed = await bridge(self._look)
        except (Refusal, SuspiciousOperation, DatabaseError):
            await self.close()
            return
        await self.accept()
        self.pushing = asyncio.create_task(self._keep_up(feed))

    async def disconnect(self, code: int) -> None:
        if self.pushing:
            self.pushing.cancel()

    def _check_origin(self) -> None:
        """Browsers send cookies with another site's socket too."""
        origin = self.request.headers.get("Origin", "")
        with suppress(ValueError):
            if urlsplit(origin).netloc == self.request.get_host():
                return
        if origin not in settings.CSRF_TRUSTED_ORIGINS:
            raise Forbidden

    def _look(self) -> Feed:
        """The session is read again too, so signing out ends the pushes."""
        self.request.session = SessionStore(self.request.COOKIES.get(settings.SESSION_COOKIE_NAME))
        user = self.request.user = get_user(self.request)
        if not isinstance(user, User):
            raise Forbidden
        return self.feed(Actor.of(user), self.request.GET, **self.arguments)

    def _render(self, heard: list[Glimpse]) -> tuple[int, str]:
        feed = self._look()
        with translation.override(language_of(self.request)):
            return self._news(feed, heard)

    def _news(self, feed: Feed, heard: list[Glimpse]) -> tuple[int, str]:
        parts = feed.parts(self.after) if feed.has_news(self.after) else []
        current, writing = feed.writing(heard)
        if not parts and current == (self.shown or []):
            return feed.cursor, ""
        if current != self.shown:
            parts += writing
        parts.append(("runs/cursor.html", {"cursor": feed.cursor}))
        token = {"csrf_token": self.request.COOKIES.get(settings.CSRF_COOKIE_NAME, "NOTPROVIDED")}
        html = "".join(render_to_string(name, context | token) for name, context in parts)
        self.shown = current
        return feed.cursor, html

    async def _keep_up(self, feed: Feed) -> None:
        try:
            await self._push(feed)
        except Refusal:
            await self.close(SHUT_OUT)
        except OSError:
            pass  # The browser has left.
        except Exception:
            log.exception("A live page could not be updated.")
            await self.close(TRY_AGAIN)

    async def _push(self, feed: Feed) -> None:
        def hear(glimpse: Glimpse) -> None:
            self.heard[glimpse.envelope] = glimpse
            news.set()

        with watching(feed.watched) as news, hearing(feed.run_id, hear):
            while await news.wait():
                news.clear()
                try:
                    self.after, html = await bridge(self._render, list(self.heard.values()))
                except DatabaseError:
                    news.set()
                else:
                    if html:
                        await self.send(html)
                await asyncio.sleep(feed.pause)


class Nowhere(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await self.close()
