"""A worker's connections to its endpoints, and what it has learnt about each."""

import asyncio
import time
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import TYPE_CHECKING

from cryptography.fernet import InvalidToken

from runs.llm import recorded
from runs.llm.chat import Chat
from runs.llm.exchange import Ask, Completion, ModelError
from runs.llm.providers import Provider, provider_for
from runs.llm.responses import Responses
from runs.llm.schema import Schema
from runs.llm.slots import Slots
from runs.llm.talk import Talk
from runs.llm.windows import Count, cut_to, discover
from runs.models import Endpoint
from runs.protocol.masking import TIGHT, size_of

if TYPE_CHECKING:
    from runs.llm.connection import Connection

KINDS: dict[str, type[Talk]] = {"chat": Chat, "responses": Responses, "schema": Schema}
_WINDOW_SECONDS = 600


@dataclass
class Learnt:
    """It is not stored, because a server can be restarted with another window."""

    provider: Provider
    window: int | None = None
    stale_at: float = 0
    shortest: Count | None = None  # Of the prompts so far, the one least likely to have been cut.
    asking: asyncio.Lock = field(default_factory=asyncio.Lock)
    testing: asyncio.Lock = field(default_factory=asyncio.Lock)

    def window_for(self, endpoint: Endpoint) -> int | None:
        """The smaller of the endpoint's own figure and the server's."""
        return min(filter(None, (endpoint.window, self.window)), default=None)


class ModelClient:
    def __init__(self) -> None:
        self.slots = Slots()
        self._connections: dict[tuple[str, str], Connection] = {}
        self._by_sealed_key: dict[tuple[str, str], Connection] = {}
        self._learnt: dict[tuple[str, str, str], Learnt] = {}

    def about(self, endpoint: Endpoint) -> Learnt:
        key = (endpoint.provider, endpoint.base_url, endpoint.model)
        if key not in self._learnt:
            self._learnt[key] = Learnt(provider_for(endpoint.provider, endpoint.base_url))
        return self._learnt[key]

    async def window(self, endpoint: Endpoint) -> int | None:
        """It asks the server, if it has not done so lately. Raises `ModelError`."""
        learnt = self.about(endpoint)
        async with learnt.asking:
            if learnt.stale_at <= time.monotonic() and not endpoint.recorded:
                connection = await self._connection_to(endpoint)
                found = await discover(connection, learnt.provider, endpoint.model)
                learnt.window, learnt.provider = found
                # Ollama tells a model's window only while the model is loaded.
                if learnt.window or not learnt.provider.cuts_silently:
                    learnt.stale_at = time.monotonic() + _WINDOW_SECONDS
        return learnt.window_for(endpoint)

    async def complete(self, endpoint: Endpoint, ask: Ask, kind: str = "") -> Completion:
        """One call, with no retry. Raises `ModelError`."""
        if endpoint.recorded:
            return await recorded.complete(ask)
        learnt, connection = self.about(endpoint), await self._connection_to(endpoint)
        provider = learnt.provider
        kind = kind or endpoint.kind or provider.kind
        voice = f"{kind} {endpoint.pk} {endpoint.model}"
        try:
            done = await connection.complete(KINDS[kind](provider, endpoint.model, voice, ask))
            await self._check_read_whole(endpoint, ask, done)
        except ModelError as error:
            if error.window:
                learnt.window, learnt.stale_at = error.window, time.monotonic() + _WINDOW_SECONDS
            if replace(provider, **error.quirk) != provider:
                learnt.provider = replace(learnt.provider, **error.quirk)
                error.retry, error.retry_after, error.cause = True, 0, ""
            raise
        return done

    async def connection(self, base_url: str, key: str) -> "Connection":
        if (base_url, key) not in self._connections:
            # aiohttp is slow to import: not at start-up, and not on the event loop.
            module = await asyncio.to_thread(import_module, "runs.llm.connection")
            if (base_url, key) not in self._connections:
                self._connections[base_url, key] = module.Connection(base_url, key)
        return self._connections[base_url, key]

    async def close(self) -> None:
        for connection in self._connections.values():
            await connection.close()
        await self.slots.close()

    async def _connection_to(self, endpoint: Endpoint) -> "Connection":
        account = (endpoint.base_url, endpoint.sealed_key)
        if account not in self._by_sealed_key:
            try:
                key = endpoint.key
            except InvalidToken:
                problem = "Its key was stored under another secret key. Enter it again."
                raise ModelError(problem, retry=False, cause="key") from None
            self._by_sealed_key[account] = await self.connection(endpoint.base_url, key)
        return self._by_sealed_key[account]

    async def _check_read_whole(self, endpoint: Endpoint, ask: Ask, done: Completion) -> None:
        if done.usage.estimated:
            return
        learnt, read = self.about(endpoint), done.usage.input_tokens
        count = Count(size_of(ask.steps, ask.tools), read)
        if not (likely := cut_to(learnt.provider, ask, count, learnt.shortest)):
            learnt.shortest = min(learnt.shortest or count, count)
            return
        connection = await self._connection_to(endpoint)
        told, _ = await discover(connection, learnt.provider, endpoint.model)
        if told and count.size < told * TIGHT:
            return  # It fits, so the count leaves out what the server had cached.
        problem = f"The server cut the prompt without saying so: it read only {read:,} tokens."
        raise ModelError(
            problem, retry=False, usage=done.usage, cause="overflow", window=told or likely
        )
