"""The connection test, and the list of an address's models. Nothing here saves anything."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from runs.llm.client import ModelClient
from runs.llm.exchange import Ask, Completion, ModelError
from runs.llm.providers import provider_of
from runs.models import Endpoint
from runs.protocol.arguments import tool_name
from runs.protocol.steps import Prompt

T = TypeVar("T")
TEST_SECONDS = 180  # A local server may first have to load the model.
WRONG_KIND = ("tools", "responses", "missing")
KIND_NAMES = {
    "chat": "Chat Completions",
    "responses": "the Responses API",
    "schema": "schema-constrained replies",
}
_PING = Ask(
    "doctor",
    [Prompt(system="You are the doctor.", user="Call the tool `ready`.")],
    [
        {
            "name": "ready",
            "description": "Say that you are ready.",
            "parameters": {"type": "object", "properties": {"note": {"type": "string"}}},
        }
    ],
)


@dataclass(frozen=True)
class Tested:
    kind: str
    window: int | None  # As the server tells it now, whatever the endpoint holds.
    sentence: str


def list_models(base_url: str, key: str) -> list[str]:
    """The names of the models at an address. Raises `ModelError`."""

    async def fetch(models: ModelClient) -> list[str]:
        connection = await models.connection(base_url, key)
        found = await connection.get(provider_of(base_url), "models", seconds=20)
        listed = found.get("data") if isinstance(found, dict) else found
        if not isinstance(listed, list):
            raise ModelError(
                "It gave no list of models. The address usually ends in /v1.", retry=False
            )
        names = (entry.get("id") for entry in listed if isinstance(entry, dict))
        return sorted({name for name in names if isinstance(name, str) and name.isprintable()})

    return _now(fetch)


def test_endpoint(endpoint: Endpoint) -> Tested:
    """Find the way to talk to it, with one small call or a few. Raises `ModelError`."""

    async def test(models: ModelClient) -> Tested:
        if endpoint.recorded:
            return Tested(endpoint.kind, None, "It plays the sample's recorded replies.")
        await models.window(endpoint)
        started = time.monotonic()
        kind = await find_kind(models, endpoint, partial(models.complete, endpoint))
        seconds = time.monotonic() - started
        await models.window(endpoint)  # The call has made Ollama load the model.
        learnt = models.about(endpoint)
        sentence = f"It called a tool through {KIND_NAMES[kind]} in {seconds:.1f} s."
        if learnt.window:
            sentence += f" Its window is {learnt.window:,} tokens."
            if learnt.window < 16_000:
                sentence += f" That is small for real work. {learnt.provider.raise_window}"
        return Tested(kind, learnt.window, sentence)

    return _now(test)


async def find_kind(
    models: ModelClient, endpoint: Endpoint, call: Callable[[Ask, str], Awaitable[Completion]]
) -> str:
    """The first kind in which the model calls a tool. `call` makes one call of one kind."""
    window = await models.window(endpoint)
    # Reasoning models think before even this call.
    limit = min(filter(None, (endpoint.max_output, window and window // 2, 4096)))
    ask = replace(_PING, limit=limit)
    kinds = list(dict.fromkeys([models.about(endpoint).provider.kind, "chat", "schema"]))
    tried: list[str] = []
    while kinds:
        tried.append(kind := kinds.pop(0))
        try:
            reply = (await call(ask, kind)).reply
            if any(tool_name(each.name, ["ready"]) for each in reply.calls):
                return kind
        except ModelError as error:
            if error.retry_after == 0 and tried.count(kind) < 3:  # It has shown one of its quirks.
                kinds.insert(0, kind)
            elif error.cause == "limit" and ask.limit:
                ask = replace(ask, limit=None)
                kinds.insert(0, kind)
            elif error.cause == "responses" and "responses" not in tried:
                kinds.insert(0, "responses")
            elif (
                not kinds
                or error.cause not in WRONG_KIND
                or (kind, error.cause) == ("chat", "missing")
            ):
                raise
    raise ModelError(
        "It answered, but called no tool, even when it was held to a schema. "
        "Choose a model that can call tools, and switch tool calls on in its server.",
        retry=False,
        cause="tools",
    )


def _now(work: Callable[[ModelClient], Awaitable[T]]) -> T:
    async def once() -> T:
        models = ModelClient()
        try:
            async with asyncio.timeout(TEST_SECONDS):
                return await work(models)
        except TimeoutError:
            problem = f"It did not answer in {TEST_SECONDS} s."
            raise ModelError(problem, retry=True, cause="timeout") from None
        finally:
            await models.close()

    return asyncio.run(once())
