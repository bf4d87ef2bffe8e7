"""The limits and the errors that fetching and searching share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2

from projects.documents.limits import MB
from projects.errors import Refusal, TooLarge
from projects.text import shorten, storable

MOST_BYTES = 20 * MB
HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; Agency)", "Accept-Encoding": "gzip, deflate"}


@asynccontextmanager
async def within(seconds: float, who: str) -> AsyncIterator[None]:
    """One limit for the whole exchange, since a server can send a byte a second for ever."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError as error:
        raise Refusal(f"{who} timed out after {seconds:g} seconds.") from error
    except httpx2.HTTPError as error:
        raise Refusal(f"{who} failed: {line(str(error) or type(error).__name__, 300)}") from error


async def body(response: httpx2.Response) -> bytes:
    data = bytearray()
    async for chunk in response.aiter_bytes():  # Decompressed, a megabyte at most at a time.
        data += chunk
        if len(data) > MOST_BYTES:
            raise TooLarge(f"The reply is larger than {MOST_BYTES / MB:g} MB.")
    return bytes(data)


def status(response: httpx2.Response) -> str:
    code = response.status_code
    return f"HTTP {code} {httpx2.codes.get_reason_phrase(code)}".strip()


def line(value: object, limit: int) -> str:
    return shorten(storable(str(value or "")), limit)
