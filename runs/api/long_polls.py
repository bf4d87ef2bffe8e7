"""Long polls. The waiting happens before Django, whose middleware would hold a thread throughout.

The view then answers as it would have without `?wait=`, so every refusal is the view's own.
"""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from io import BytesIO
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.core.handlers.asgi import ASGIRequest
from django.db import Error as DatabaseError
from django.http import QueryDict
from django.urls import Resolver404, resolve
from rest_framework.exceptions import APIException

from projects.access import Actor, recheck
from projects.api.common.auth import bearer
from projects.api.common.paging import seconds_to_wait
from projects.errors import Refusal
from projects.http.limits import Application, Receive, Send
from projects.live.listener import is_closing, watching
from runs.bridge import bridge

PAUSE = 0.05  # Seconds between looks: events that come faster are read together.
# A view's `is_ready`: from the actor, the query and the route's arguments, the project's id and
# whether there is an answer yet.
Look = Callable[..., tuple[int, bool]]


def long_polls(application: Application) -> Application:
    async def polled(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        if scope["method"] != "GET" or b"wait=" not in scope["query_string"]:
            return await application(scope, receive, send)
        unread = [await receive()]

        async def again() -> Mapping[str, Any]:
            return unread.pop() if unread else await receive()

        if unread[0]["type"] == "http.request" and not unread[0].get("more_body"):
            leaving, waiting = asyncio.ensure_future(receive()), asyncio.create_task(_wait(scope))
            try:
                await asyncio.wait([leaving, waiting], return_when=asyncio.FIRST_COMPLETED)
                if leaving.done():
                    return None
                waiting.result()
            finally:
                leaving.cancel()
                waiting.cancel()
        return await application(scope, again, send)

    return polled


async def _wait(scope: dict[str, Any]) -> None:
    with suppress(
        Refusal, APIException, SuspiciousOperation, Resolver404, DatabaseError, TimeoutError
    ):
        request = ASGIRequest(scope, BytesIO())
        route = resolve(request.path_info)
        if hasattr(view := getattr(route.func, "view_class", None), "is_ready"):
            async with asyncio.timeout(seconds_to_wait(request.GET)):
                actor = Actor.of_token(await bridge(bearer, request.headers), "api")
                await _until_ready(view, actor, request.GET, route.kwargs)


async def _until_ready(view: Any, actor: Actor, query: QueryDict, route: dict[str, Any]) -> None:
    look: Look = view.is_ready
    expires_at = actor.grant.expires_at if actor.grant else None
    project_id, ready = await bridge(look, actor, query, **route)
    with watching(project_id, expires_at, steps=getattr(view, "follows_steps", True)) as news:
        while not ready and not is_closing():
            await news.wait()
            news.clear()
            ready = (await bridge(lambda: look(recheck(actor), query, **route)))[1]
            await asyncio.sleep(0 if ready else PAUSE)
