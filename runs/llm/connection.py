"""Requests to one address with one key, and their time limits."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import aiohttp
from django.conf import settings

from projects.text import shorten, storable
from runs.llm.errors import refusal
from runs.llm.exchange import Completion, ModelError
from runs.llm.lines import Lines, check_size
from runs.llm.providers import Provider
from runs.llm.talk import Talk
from runs.llm.transport import http_url, open_session

_BROKEN = (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError)
_DROPPED = (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError, ConnectionResetError)
_AT_ONCE = 1  # Seconds. A connection that is lost sooner was closing before the request came.
_EXCUSE_SECONDS = 10  # For the body of an error.
_LATE = {
    "AGENCY_CONNECT_SECONDS": "It took no connection in",
    "AGENCY_FIRST_TOKEN_SECONDS": "It did not begin its reply in",
    "AGENCY_SILENCE_SECONDS": "It fell silent for",
    "AGENCY_CALL_SECONDS": "It did not finish in",
}


class Connection:
    def __init__(self, base_url: str, key: str) -> None:
        if not (key.isascii() and key.isprintable()) or " " in key:
            raise ModelError("The key holds a character that no key has.", retry=False, cause="key")
        if (url := http_url(base_url)) is None:
            raise ModelError("The address must be a URL with http:// or https://.", retry=False)
        self._base, self._key, self._host = base_url.rstrip("/"), key, url.netloc.decode()
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._session = open_session(url)

    async def close(self) -> None:
        await self._session.close()

    async def get(self, provider: Provider, path: str, seconds: float) -> Any:
        """JSON from the endpoint's address. A path with a leading slash lies beside its `/v1`."""
        beside = path.startswith("/")
        url = self._base.removesuffix("/v1") + path if beside else f"{self._base}/{path}"
        try:
            async with (
                asyncio.timeout(seconds),
                self._failing(),
                self._session.get(url, headers=self._headers, allow_redirects=False) as response,
            ):
                await _check_status(provider, response)
                return json.loads(await _body(response))
        except TimeoutError:
            raise ModelError(f"It did not answer in {seconds:g} s.", retry=True) from None

    async def complete(self, talk: Talk) -> Completion:
        try:
            async with self._failing():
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
                async with await self._post(talk.path, body) as response:
                    await _check_status(talk.provider, response)
                    async for data in response.content.iter_any():
                        before = talk.progress
                        lines.feed(data)
                        if lines.done:  # Reading to the end only keeps the connection for reuse.
                            timer.reschedule(min(end, clock() + 1))
                        elif talk.progress > before:
                            timer.reschedule(min(end, clock() + settings.AGENCY_SILENCE_SECONDS))
                lines.close()
        except _BROKEN:  # A `TimeoutError` is one of them.
            if lines.done:  # The reply is whole, and only the server's goodbye was rude.
                return
            if not timer.expired():
                raise
            phase = "SILENCE" if talk.progress else "FIRST_TOKEN"
            raise _late("CALL" if timer.when() == end else phase) from None

    async def _post(self, path: str, body: bytes) -> aiohttp.ClientResponse:
        """A server may close an idle connection just as it is taken up. That costs no try."""
        url, headers = self._base + path, self._headers | {"Content-Type": "application/json"}
        send = partial(self._session.post, url, data=body, headers=headers, allow_redirects=False)
        started = time.monotonic()
        try:
            return await send()
        except _DROPPED as error:
            never_open = isinstance(error, aiohttp.ClientConnectorError)
            if never_open or time.monotonic() > started + _AT_ONCE:
                raise
        return await send()

    @asynccontextmanager
    async def _failing(self) -> AsyncIterator[None]:
        """Whatever goes wrong becomes a `ModelError` that is safe to store and show."""
        try:
            yield
            return
        except ModelError as raised:
            error = raised
        except _BROKEN as raised:
            error = self._broken(raised)
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError) as raised:
            error = ModelError(f"Its reply was not usable: {raised}", retry=True)
        # Some servers quote the key in their errors. A very short one is a placeholder.
        if len(self._key) > 7:
            error.message = error.message.replace(self._key, "[key]")
        error.message = shorten(storable(error.message), 600)
        raise error from None

    def _broken(self, cause: Exception) -> ModelError:
        if isinstance(cause, aiohttp.ConnectionTimeoutError):
            return _late("CONNECT")
        if isinstance(cause, aiohttp.InvalidURL):  # Its text may hold a proxy's password.
            return ModelError("The address, or its proxy's, is not a valid URL.", retry=False)
        said = str(cause) or type(cause).__name__
        if isinstance(cause, aiohttp.ClientHttpProxyError):
            said = f"its proxy answered HTTP {cause.status}."
        elif isinstance(cause, aiohttp.ClientResponseError):
            said = cause.message  # The rest is an address, which may hold a proxy's password.
        return ModelError(f"The connection to {self._host} failed: {said}", retry=True)


async def _check_status(provider: Provider, response: aiohttp.ClientResponse) -> None:
    if response.status < 300:
        return
    said: Any = ""
    with suppress(ValueError, LookupError, *_BROKEN):  # The status counts, whatever the body is.
        async with asyncio.timeout(_EXCUSE_SECONDS):
            said = (await _body(response)).decode(response.charset or "utf-8", "replace")
        said = json.loads(said)
    if isinstance(said, str):
        said = said.strip()
    elif isinstance(said, dict):  # A gateway may echo the request beside it.
        said = said.get("error") or said
    raise refusal(provider, response.status, said, response.headers)


async def _body(response: aiohttp.ClientResponse) -> bytearray:
    body = bytearray()
    async for data in response.content.iter_any():
        body += data
        check_size(len(body))
    return body


def _late(phase: str) -> ModelError:
    name = f"AGENCY_{phase}_SECONDS"
    problem = f"{_LATE[name]} {getattr(settings, name):g} s ({name})."
    return ModelError(problem, retry=True, cause="timeout")
