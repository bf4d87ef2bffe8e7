"""Learning an endpoint's window from its server, and noticing a prompt that it cut."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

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


def cut_to(provider: Provider, ask: Ask, read: int) -> int | None:
    """The likely window of a server that says it read far fewer tokens than were sent.

    Many servers count roughly. So the count must be below the number of words, which no
    tokenizer is, and come from a server known to cut or sit at a usual size for a window.
    """
    window = max(2048, 1 << (read * 49 // 50).bit_length())
    if not read or not (provider.cuts_silently or read > window * 0.98):
        return None
    texts = list(texts_of(ask.steps, ask.tools))
    characters = sum(map(len, texts))
    if characters < max(4.5 * read, 3 * window):
        return None
    return window if read < sum(len(_WORD.findall(text)) for text in texts) else None
