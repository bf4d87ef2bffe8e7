"""Learning an endpoint's window from its server, and noticing a prompt that it cut."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from runs.llm.exchange import Ask, Json, ModelError
from runs.llm.providers import PROVIDERS, Provider
from runs.protocol.masking import texts_of

if TYPE_CHECKING:
    from runs.llm.connection import Connection

_SECONDS = 5
# Not llama.cpp's `n_ctx_train`, which is what the model could take and not what the server does.
_NAMES = ("max_model_len", "context_length", "context_window", "max_input_tokens", "n_ctx")
_BY_OWNER = {row.owner: row for row in PROVIDERS.values() if row.owner}
_WORD = re.compile(r"[\u2e80-\ud7ff]{1,3}|[^\W\u2e80-\ud7ff]+")


class Count(NamedTuple):
    size: int  # Bytes that were sent.
    read: int  # Tokens that the server reported.


async def discover(
    connection: "Connection", provider: Provider, model: str
) -> tuple[int | None, Provider]:
    """The window, if the server tells it, and the provider that an unknown server proves to be."""
    for row in (None, *(row for row in PROVIDERS.values() if row.window_path)):
        if row and provider.key not in ("other", row.key):
            continue
        with suppress(ModelError):
            found = await connection.get(provider, row.window_path if row else "models", _SECONDS)
            for facts in _about(found, model):
                if provider.key == "other":
                    provider = row or _BY_OWNER.get(str(facts.get("owned_by")), provider)
                for size in (facts.get(name) for name in _NAMES):
                    if type(size) is int and 256 <= size <= 100_000_000:
                        return size, provider
    return None, provider


def _about(found: object, model: str) -> Iterator[Json]:
    """What `/models`, Ollama's `/api/ps` or llama.cpp's `/props` says of the model."""
    if not isinstance(found, dict):
        return
    listed = found.get("data") or found.get("models")
    for entry in listed if isinstance(listed, list) else []:
        name = entry.get("id", entry.get("name")) if isinstance(entry, dict) else None
        if name in (model, f"{model}:latest"):
            yield entry
            if isinstance(entry.get("meta"), dict):
                yield entry["meta"]
    if isinstance(found.get("default_generation_settings"), dict):
        yield found["default_generation_settings"]


def cut_to(provider: Provider, ask: Ask, count: Count, shortest: Count | None) -> int | None:
    """The likely window of a server that says it read far fewer tokens than were sent.

    The count must be below the number of words, which no tokenizer's is. Many servers count
    roughly, so unless this one is known to cut, the count must also lie at a usual size for a
    window, and its count for a shorter prompt must have been another, and a believable one.
    """
    size, read = count
    window = max(2048, 1 << (read * 49 // 50).bit_length())
    rough = shortest and (shortest.read == read or not 2 < shortest.size / shortest.read < 5.5)
    if not provider.cuts_silently and (rough or read < window * 0.98):
        return None
    if size < max(4.5 * read, 3 * window):
        return None
    words = sum(len(_WORD.findall(text)) for text in texts_of(ask.steps, ask.tools))
    return window if read < words else None
