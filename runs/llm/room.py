"""Sharing a window between a prompt and its reply."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

from runs.llm.providers import Provider
from runs.models import Endpoint
from runs.protocol.masking import LOOSE, TIGHT
from runs.protocol.steps import FailedCall, Reply, Step

_LEAST_REPLY = 256
_USUAL_REPLY = 8192


def reply_limit(endpoint: Endpoint, provider: Provider, steps: Sequence[Step]) -> int | None:
    """The tokens to ask for. A cut-off doubles them, once, but never past `max_output`."""
    if endpoint.max_output:
        return endpoint.max_output
    if any(isinstance(step, FailedCall) and step.cause == "limit" for step in steps):
        return None  # The server has refused a figure of ours, so it is left to choose.
    cut = next((step for step in steps if isinstance(step, Reply) and step.cut_off), None)
    return max(2 * cut.cut_at, _USUAL_REPLY) if cut else provider.output


@dataclass(frozen=True)
class Room:
    """Windows and limits are in tokens, and sizes of prompts in bytes."""

    window: int | None
    limit: int | None

    def for_prompt(self, steps: Sequence[Step]) -> int:
        if not self.window:
            return sys.maxsize
        was_cut = any(isinstance(step, Reply) and step.cut_off for step in steps)
        kept = min(self.limit or _USUAL_REPLY, self.window // (2 if was_cut else 4))
        return (self.window - kept) * TIGHT

    def for_reply(self, size: int) -> int | None:
        if not self.window or not self.limit:
            return self.limit
        return min(self.limit, max(self.window - size // TIGHT, _LEAST_REPLY))

    def needs(self, size: int) -> int:
        return size // LOOSE + _LEAST_REPLY

    def takes(self, size: int) -> bool:
        return not self.window or self.needs(size) <= self.window
