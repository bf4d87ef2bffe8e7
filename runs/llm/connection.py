"""Requests to one address with one key, and their time limits.

The SDK makes the request. Bodies and chunks stay plain JSON, because building its typed
objects is most of the SDK's cost.
"""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial
from typing import Any

import aiohttp
import httpx2
import openai
from django.conf import settings

from projects.text import shorten, storable
from runs.llm.errors import refusal
from runs.llm.exchange import Completion, ModelError
from runs.llm.lines import Lines
from runs.llm.providers import Provider
from runs.llm.talk import Talk
from runs.llm.transport import http_client

_BROKEN = (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError)
_DROPPED = (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError, ConnectionResetError)
_AT_ONCE = 1  # Seconds. A connection that is lost sooner was closing before the request came.
_LATE = {
    "AGENCY_CONNECT_SECONDS": "It took no connection in",
    "AGENCY_FIRST_TOKEN_SECONDS": "It did not begin its reply in",
    "AGENCY_SILENCE_SECONDS": "It fell silent for",
    "AGENCY_CALL_SECONDS": "It did not finish in",
}


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The SDK's own would take OPENAI_ORG_ID and OPENAI_CUSTOM_HEADERS to any address."""
        json_type = "application/json"
        return {"Accept": json_type, "Content-Type": json_type, "User-Agent": self.user_agent}


class Connection:
    def __init__(self, base_url: str, key: str) -> None:
        if not (key.isascii() and key.isprintable()) or " " in key:
            raise ModelError("The key holds a character that no key has.", retry=False, cause="key")
        try:
            url = httpx2.URL(base_url)
            usable = url.scheme in ("http", "https") and url.host and (url.port or 1) < 2**16
        except (httpx2.InvalidURL, ValueError):
            usable = False
        if not usable:
            raise ModelError("The address must be a URL with http:// or https://.", retry=False)
        self._key, self._host = key, url.netloc.decode()
        self._client = _Client(
            base_url=base_url,
            api_key=key or "none",  # With none at all, the SDK would send OPENAI_API_KEY.
            admin_api_key="",
            max_retries=0,
            http_client=http_client(url),
        )

    async def close(self) -> None:
        await self._client.close()

    async def get(self, provider: Provider, path: str, seconds: float) -> Any:
        """JSON from the endpoint's address. A path with a leading slash lies beside its `/v1`."""
        if path.startswith("/"):
            path = str(self._client.base_url).rstrip("/").removesuffix("/v1") + path
        async with self._failing(provider):
            try:
                async with asyncio.timeout(seconds):
                    return (await self._client.get(path, cast_to=httpx2.Response)).json()
            except TimeoutError:
                raise ModelError(f"It did not answer in {seconds:g} s.", retry=True) from None

    async def complete(self, talk: Talk) -> Completion:
        try:
            async with self._failing(talk.provider):
                await self._stream(talk)
                return talk.completion()
        except ModelError as error:
            error.usage = talk.usage()
            raise

    async def _stream(self, talk: Talk) -> None:
        clock, lines = asyncio.get_running_loop().time, Lines(talk)
        end = clock() + settings.AGENCY_CALL_SECONDS
        timer = asyncio.timeout_at(min(end, clock() + settings.AGENCY_FIRST_TOKEN_SECONDS))
        body = json.dumps(talk.body(), ensure_ascii=False, separators=(",", ":")).encode()
        try:
            async with timer:
                response = await self._post(talk.path, body)
                async with aclosing(response):
                    async for data in response.aiter_bytes():
                        before = talk.progress
                        lines.feed(data)
                        if lines.done:  # Reading to the end only keeps the connection for reuse.
                            timer.reschedule(min(end, clock() + 1))
                        elif talk.progress > before:
                            timer.reschedule(min(end, clock() + settings.AGENCY_SILENCE_SECONDS))
                lines.close()
        except TimeoutError:
            if not lines.done:
                phase = "SILENCE" if talk.progress else "FIRST_TOKEN"
                raise _late("CALL" if timer.when() == end else phase) from None
        except (httpx2.HTTPError, *_BROKEN):
            if not lines.done:  # Or the reply is whole, and only the server's goodbye was rude.
                raise

    async def _post(self, path: str, body: bytes) -> Any:
        """A server may close an idle connection just as it is taken up. That costs no try."""
        send = partial(self._client.post, path, cast_to=httpx2.Response, content=body, stream=True)
        started = time.monotonic()
        try:
            return await send()
        except openai.APIConnectionError as error:
            cause = _unwrapped(error)
            was_open = not isinstance(cause, aiohttp.ClientConnectorError)
            if (
                not (was_open and isinstance(cause, _DROPPED))
                or time.monotonic() > started + _AT_ONCE
            ):
                raise
        return await send()

    @asynccontextmanager
    async def _failing(self, provider: Provider) -> AsyncIterator[None]:
        """Whatever goes wrong becomes a `ModelError` that is safe to store and show."""
        try:
            yield
            return
        except ModelError as raised:
            error = raised
        except openai.APIStatusError as raised:
            error = refusal(provider, raised.status_code, raised.body, raised.response.headers)
        except (openai.APIConnectionError, httpx2.HTTPError, *_BROKEN) as raised:
            error = self._broken(_unwrapped(raised))
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError) as raised:
            error = ModelError(f"Its reply was not usable: {raised}", retry=True)
        # Some servers quote the key in their errors. A very short one is a placeholder.
        if len(self._key) > 7:
            error.message = error.message.replace(self._key, "[key]")
        error.message = shorten(storable(error.message), 600)
        raise error from None

    def _broken(self, cause: BaseException) -> ModelError:
        if isinstance(cause, aiohttp.ConnectionTimeoutError):
            return _late("CONNECT")
        problem = f"The connection to {self._host} failed: {str(cause) or type(cause).__name__}"
        return ModelError(problem, retry=True)


def _unwrapped(error: BaseException) -> BaseException:
    """The SDK's transport reports every lost connection as a timeout."""
    while error.__cause__ and not isinstance(error, _BROKEN):
        error = error.__cause__
    return error


def _late(phase: str) -> ModelError:
    name = f"AGENCY_{phase}_SECONDS"
    problem = f"{_LATE[name]} {getattr(settings, name):g} s ({name})."
    return ModelError(problem, retry=True, cause="timeout")
