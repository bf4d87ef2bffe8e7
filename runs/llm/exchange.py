"""What goes to any kind of endpoint, and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from runs.protocol.steps import Reply, Step


@dataclass(frozen=True)
class Ask:
    role: str
    steps: Sequence[Step]
    tools: Sequence[dict[str, Any]]  # Each has a name, a description and parameters.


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
