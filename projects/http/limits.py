"""The size of a request's body. Django stores a whole body before any view can refuse it."""

import json
import re
from collections.abc import Awaitable, Callable, Mapping
from io import BytesIO
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.core.handlers.asgi import ASGIRequest
from django.db import close_old_connections

from projects.api.common.errors import error_body
from projects.errors import TooLarge
from projects.http.credentials import sent_token
from projects.workspace.paths import MAX_FILE_BYTES, MAX_PROJECT_BYTES

MAX_STRANGER_BYTES = 1024 * 1024
MAX_JSON_BYTES = 8 * 1024 * 1024
MAX_ATTACHED_BYTES = 100 * 1024 * 1024
_IMPORTS = re.compile(r"/git/.*/git-receive-pack|(/api/v1)?/projects/[^/]+/(archive|uploads?)/")
_REQUESTS = re.compile(r"/api/v1/projects/[^/]+/runs/|/projects/[^/]+/")

Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]
Application = Callable[[Any, Any, Any], Awaitable[None]]


def limit_bodies(application: Application) -> Application:
    """Refuse a request as soon as its body is known to be too large for it, or for its sender."""

    async def limited(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        limit, what = _limit(scope)
        size, known = 0, False

        async def fits(length: int) -> bool:
            nonlocal known
            if length > limit:
                await _refuse(scope, send, limit, what)
                return False
            if length > MAX_STRANGER_BYTES and not known:
                known = await sync_to_async(_is_known, thread_sensitive=False)(scope)
                if not known:
                    await _refuse(scope, send, MAX_STRANGER_BYTES, "anyone who is not signed in")
                return known
            return True

        async def counting() -> Mapping[str, Any]:  # A chunked body does not declare its size.
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            return message if await fits(size) else {"type": "http.disconnect"}

        if await fits(int(dict(scope["headers"]).get(b"content-length", 0))):
            await application(scope, counting, send)

    return limited


def _limit(scope: dict[str, Any]) -> tuple[int, str]:
    is_form = dict(scope["headers"]).get(b"content-type", b"").startswith(b"multipart/form-data")
    if _IMPORTS.fullmatch(scope["path"]):
        return MAX_PROJECT_BYTES, "an upload or a push"
    if is_form and _REQUESTS.fullmatch(scope["path"]):
        return MAX_ATTACHED_BYTES, "a request with its attachments"
    if scope["method"] == "PUT":
        return MAX_FILE_BYTES, "a file"
    return MAX_JSON_BYTES, "JSON or a form"


def _is_known(scope: dict[str, Any]) -> bool:
    """Whether it has a valid token or session. What its sender may do is the view's to decide."""
    try:
        request = ASGIRequest(scope, BytesIO())
        if sent_token(request.headers):
            return True
        request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
        return get_user(request).is_authenticated
    except ValueError:
        return False
    finally:
        close_old_connections()


async def _refuse(scope: dict[str, Any], send: Send, limit: int, what: str) -> None:
    text, kind = f"The body is larger than {limit >> 20} MB, the limit for {what}.", b"text/plain"
    if scope["path"].startswith("/api/"):
        text, kind = json.dumps(error_body(TooLarge.code, text)), b"application/json"
    headers = [(b"content-type", kind), (b"content-length", b"%d" % len(text))]
    await send({"type": "http.response.start", "status": TooLarge.status, "headers": headers})
    await send({"type": "http.response.body", "body": text.encode()})
