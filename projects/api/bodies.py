"""Reading a request's JSON, and answering with a file's bytes."""

import json
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from rest_framework.request import Request

from projects.api.errors import BadJSON

MAX_DEPTH = 64
_TOO_DEEP = f"The body is nested more than {MAX_DEPTH} levels deep."


def read_json(request: Request) -> dict[str, Any]:
    """Whatever its Content-Type says, so that a plain `curl -d` works.

    DRF's `request.data` would take a chunked body for an empty one.
    """
    return parse_object(request.read())


def parse_object(text: bytes, name: str = "body") -> dict[str, Any]:
    try:
        data = json.loads(text.strip() or b"{}", object_pairs_hook=_each_once)
    except ValueError as error:
        raise BadJSON(f"The {name} is not JSON: {error}.") from None
    except RecursionError:
        raise BadJSON(_TOO_DEEP) from None
    if not isinstance(data, dict):
        raise BadJSON(f"The {name} must be a JSON object.")
    _check_depth(data)
    return data


def download(data: bytes, path: str, kind: str = "application/octet-stream") -> HttpResponse:
    """Bytes that anyone may have written. A browser must never run them as this site."""
    headers = {
        "Content-Disposition": content_disposition_header(True, path.rpartition("/")[2]),
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "X-Content-Type-Options": "nosniff",
    }
    return HttpResponse(data, content_type=kind, headers=headers)


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = {}
    for name, value in pairs:
        if name in found:  # The later one would silently replace the earlier.
            raise BadJSON(f"The body gives {name[:100]!r} twice.")
        found[name] = value
    return found


def _check_depth(data: Any) -> None:
    """What the parser just manages would overflow the stack in whatever reads it next."""
    level = [data]
    for _ in range(MAX_DEPTH):
        inner = (item.values() if isinstance(item, dict) else item for item in level)
        level = [each for items in inner for each in items if isinstance(each, dict | list)]
        if not level:
            return
    raise BadJSON(_TOO_DEEP)
