"""The size of a request's body. Django stores a whole body before any view can refuse it."""

import json
import re
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from projects.api.errors import error_body
from projects.errors import TooLarge
from projects.workspace.paths import MAX_FILE_BYTES, MAX_PROJECT_BYTES

MAX_JSON_BYTES = 8 * 1024 * 1024
_IMPORTS = re.compile(r"/git/.*/git-receive-pack|(/api/v1)?/projects/[^/]+/(archive|uploads?)/")

Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]
Application = Callable[[Any, Any, Any], Awaitable[None]]


def limit_bodies(application: Application) -> Application:
    """Refuse an API request, a push or an upload as soon as its body is known to be too large."""

    async def limited(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        path = scope["path"] if scope["type"] == "http" else ""
        is_import = _IMPORTS.fullmatch(path)
        if not (is_import or path.startswith(("/api/", "/git/"))):
            return await application(scope, receive, send)
        is_file = scope["method"] == "PUT"
        limit, what = (MAX_FILE_BYTES, "a file") if is_file else (MAX_JSON_BYTES, "JSON")
        if is_import:
            limit, what = MAX_PROJECT_BYTES, "an upload or a push"
        if int(dict(scope["headers"]).get(b"content-length", 0)) > limit:
            return await _refuse(send, limit, what)
        size = 0

        async def counting() -> Mapping[str, Any]:  # A chunked body does not declare its size.
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size <= limit:
                return message
            await _refuse(send, limit, what)
            return {"type": "http.disconnect"}

        return await application(scope, counting, send)

    return limited


async def _refuse(send: Send, limit: int, what: str) -> None:
    message = f"The body is larger than {limit >> 20} MB, the limit for {what}."
    body = json.dumps(error_body(TooLarge.code, message)).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": TooLarge.status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
