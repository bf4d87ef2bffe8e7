"""Pushing changed parts of a page to htmx's WebSocket extension.

A page and each push name the last event that they cover, and a socket starts from the number in
its `?after=`. Nothing else is remembered, so any process can take over after any break.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import SuspiciousOperation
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
from runs.sockets import PushingSocket

Part = tuple[str, Context]


class Feed:
    """One look at a page's subject. It is made anew for each push, and refuses an outsider."""

    project: Project
    pause = 0.25  # Seconds between pushes.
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


class PageSocket(PushingSocket):
    def __init__(self, feed: Callable[..., Feed]) -> None:
        super().__init__()
        self.feed = feed
        self.heard: dict[int, Glimpse] = {}  # The latest of each envelope.
        self.shown: list[Glimpse] | None = None  # Unknown on a page that has reconnected.

    def admit(self) -> None:
        self._check_origin()
        self.after = number(self.request.GET, "after") or 0
        feed = self._look()
        self.pause, self.watched, self.run_id = feed.pause, feed.watched, feed.run_id

    async def refuse(self, error: Exception) -> None:
        if not isinstance(error, Refusal | SuspiciousOperation | DatabaseError):
            raise error
        await self.close()

    @contextmanager
    def watch(self) -> Iterator[asyncio.Event]:
        def hear(glimpse: Glimpse) -> None:
            self.heard[glimpse.envelope] = glimpse
            news.set()

        with watching(self.watched) as news, hearing(self.run_id, hear):
            yield news

    async def push(self, news: asyncio.Event) -> bool:
        self.after, html = await bridge(self._render, list(self.heard.values()))
        if html:
            await self.send(html)
        return True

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
        return self.feed(Actor.of(user), self.request.GET, **self.route)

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
        parts.append(("runs/live/cursor.html", {"cursor": feed.cursor}))
        token = {"csrf_token": self.request.COOKIES.get(settings.CSRF_COOKIE_NAME, "NOTPROVIDED")}
        html = "".join(render_to_string(name, context | token) for name, context in parts)
        self.shown = current
        return feed.cursor, html


class Nowhere(AsyncWebsocketConsumer):
    """Refuses an unknown address, for which Channels would log an error."""

    async def connect(self) -> None:
        await self.close()
