"""Keeping what models and members wrote from running as the site."""

import posixpath
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from projects.api.bodies import download

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_IMAGES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}
Handler = Callable[[HttpRequest], HttpResponse]


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def image_type(path: str) -> str | None:
    return _IMAGES.get(posixpath.splitext(path)[1].lower())


def raw_file(path: str, data: bytes) -> HttpResponse:
    """Only images get their own type, so no page can load a file as a script or a stylesheet."""
    kind = image_type(path)
    return download(data, path, kind) if kind else download(data, path)
