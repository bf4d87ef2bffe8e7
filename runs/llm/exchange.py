"""What goes to any kind of endpoint, and what comes back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from runs.protocol.steps import Reply, Step

Json = dict[str, Any]
Cause = Literal[
    "",
    "key",
    "quota",
    "timeout",
    "overflow",  # The prompt is too long for the window.
    "limit",  # The reply's room is more than the model gives.
    "tools",  # The server refuses tools.
    "responses",  # It takes them only through the Responses API.
    "missing",  # There is no such route or model.
]


@dataclass(frozen=True)
class Ask:
    role: str
    steps: Sequence[Step]
    tools: Sequence[Json]  # Each has a name, a description and parameters.
    limit: int | None = None  # Tokens for the reply. None leaves it to the server.
    on_text: Callable[[str], None] | None = None  # Gets text and reasoning as they arrive.


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0  # Cached ones included.
    cached_tokens: int = 0
    output_tokens: int = 0
    estimated: bool = False
    cost: Decimal | None = None  # In US dollars, where the server itself reports it.

    @classmethod
    def estimate(cls, sent_bytes: int, received_bytes: int) -> "Usage":
        return cls(sent_bytes // 4, 0, received_bytes // 4, estimated=True)


@dataclass(frozen=True)
class Completion:
    reply: Reply
    usage: Usage


@dataclass
class ModelError(Exception):
    message: str
    retry: bool
    retry_after: float | None = None
    usage: Usage = field(default_factory=Usage)
    cause: Cause = ""
    window: int | None = None  # As an overflow gave it away.
    quirk: Json = field(default_factory=dict)  # The fields of `Provider` that would avoid it.

    def __str__(self) -> str:
        return self.message
