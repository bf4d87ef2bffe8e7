"""Sending a large answer piece by piece. Django would gather a plain iterator in memory first."""

from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.db import close_old_connections
from django.http import StreamingHttpResponse

from projects.api.bodies import download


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
