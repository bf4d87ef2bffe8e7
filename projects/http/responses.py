"""The site's own addresses, and answers that carry a file."""

import posixpath
from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.conf import settings
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

_IMAGES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}


def absolute(request: HttpRequest | None, path: str) -> str:
    """Behind a proxy, only `AGENCY_URL` knows the site's public address."""
    if settings.AGENCY_URL or request is None:  # The terminal has no request.
        return settings.AGENCY_URL + path
    return request.build_absolute_uri(path)


def download(data: bytes, path: str, kind: str = "application/octet-stream") -> HttpResponse:
    """Bytes that anyone may have written. A browser must never run them as this site."""
    headers = {
        "Content-Disposition": content_disposition_header(True, path.rpartition("/")[2]),
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "X-Content-Type-Options": "nosniff",
    }
    return HttpResponse(data, content_type=kind, headers=headers)


def image_type(path: str) -> str | None:
    return _IMAGES.get(posixpath.splitext(path)[1].lower())


def raw_file(path: str, data: bytes) -> HttpResponse:
    """Only images get their own type, so no page can load a file as a script or a stylesheet."""
    kind = image_type(path)
    return download(data, path, kind) if kind else download(data, path)


async def streamed(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    def step() -> bytes | None:
        try:
            return next(chunks, None)
        finally:
            close_old_connections()  # A slow reader must not hold one of the pool's few.

    while (chunk := await sync_to_async(step)()) is not None:
        yield chunk


def streamed_download(chunks: Iterator[bytes], name: str, kind: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(streamed(chunks), headers=download(b"", name, kind).headers)
