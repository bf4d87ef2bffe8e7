"""Finding out what an endpoint offers. Nothing here saves anything."""

import asyncio
from dataclasses import dataclass

import httpx2

from runs.llm.exchange import Ask, ModelError
from runs.llm.models import Models
from runs.models import Endpoint
from runs.protocol.steps import Prompt

_PING = Ask(
    "doctor",
    [Prompt(system="You are the doctor.", user="Call the tool `ready`.")],
    [
        {
            "name": "ready",
            "description": "Say that you are ready.",
            "parameters": {"type": "object", "properties": {}},
        }
    ],
)


@dataclass(frozen=True)
class Findings:
    kind: str
    window: int | None
    sentence: str


def list_models(base_url: str, key: str) -> list[str]:
    """The names of the models at an address. Raises `ModelError`."""
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    try:
        response = httpx2.get(f"{base_url.rstrip('/')}/models", headers=headers, timeout=20)
        return sorted(model["id"] for model in response.raise_for_status().json()["data"])
    except (httpx2.HTTPError, ValueError, LookupError, TypeError) as error:
        raise ModelError(f"It gave no list of models: {error}", retry=False) from None


def test_endpoint(endpoint: Endpoint) -> Findings:
    """The connection test. Raises `ModelError` with the cause."""

    async def test() -> Findings:
        models = Models()
        try:
            if not (await models.complete(endpoint, _PING)).reply.calls:
                raise ModelError("It answered, but did not call the tool.", retry=False)
        finally:
            await models.close()
        return Findings(Endpoint.Kind.CHAT, None, "It calls tools through Chat Completions.")

    return asyncio.run(test())
