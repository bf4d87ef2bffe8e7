"""What the three ways to talk share. A `Talk` is one request, and its reply as it arrives."""

import json
import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import ClassVar

from projects.text import clip, storable
from runs.llm.errors import refusal
from runs.llm.exchange import Ask, Completion, Json, Usage
from runs.llm.providers import Provider
from runs.protocol.arguments import read_json
from runs.protocol.masking import size_of
from runs.protocol.steps import Call, Reply


@dataclass
class PartialCall:
    name: str
    arguments: list[str] = field(default_factory=list)
    given_id: object = None
    echo: object = None


class Talk:
    path: ClassVar[str]

    def __init__(self, provider: Provider, model: str, voice: str, ask: Ask) -> None:
        self.provider, self.model, self.voice, self.ask = provider, model, voice, ask
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.calls: list[PartialCall] = []
        self.progress = 0  # Counts what the model itself has sent, which keep-alives are not.
        self.finished = self.cut_off = False
        self.reported: Json = {}

    def body(self) -> Json:
        raise NotImplementedError

    def take(self, event: Json) -> None:
        """One event of the stream, or the whole reply of a server that does not stream."""
        raise NotImplementedError

    def echo(self) -> object:
        """What the provider wants back with this reply."""
        raise NotImplementedError

    def echo_of(self, reply: Reply) -> object:
        """Reasoning is signed or encrypted, so only the model that made it gets it back."""
        return json.loads(reply.echo) if reply.echo and reply.voice == self.voice else None

    def hear(self, parts: list[str], piece: str, shown: bool = True) -> None:
        parts.append(piece)
        self.progress += 1
        if shown and self.ask.on_text:
            self.ask.on_text(storable(piece))

    def fail(self, error: object) -> None:
        raise refusal(self.provider, None, error, {})

    def completion(self) -> Completion:
        if not self.finished:
            raise ValueError("the stream ended with no finish reason")
        usage = self.usage()
        # Some servers close a call that the limit cut, and then report an ordinary finish.
        cut_off = self.cut_off or (not usage.estimated and usage.output_tokens == self.ask.limit)
        # Our own ids: gateways send none, or reuse them.
        turn = sum(isinstance(step, Reply) for step in self.ask.steps)
        calls = [
            Call(id=f"c{turn:04}{n:04}", name=joined([call.name]), arguments=joined(call.arguments))
            for n, call in enumerate(self.calls)
        ]
        reply = Reply(text=joined(self.text), calls=calls, cut_off=cut_off)
        if cut_off:
            reply.cut_at = usage.output_tokens
        elif calls and (echo := self.echo()):
            # As text, because Postgres reorders an object's keys and the prompt must not change.
            reply.echo, reply.voice = storable(json.dumps(echo, ensure_ascii=False)), self.voice
        return Completion(reply, usage)

    def usage(self) -> Usage:
        given = self.reported
        sent = _count(given, "prompt_tokens") or _count(given, "input_tokens")
        if not sent:
            return self._estimate() if self.progress or self.finished else Usage()
        details = given.get("prompt_tokens_details") or given.get("input_tokens_details")
        cached = _count(details, "cached_tokens") or _count(given, "prompt_cache_hit_tokens")
        written = _count(given, "completion_tokens") or _count(given, "output_tokens")
        written = max(written, _count(given, "total_tokens") - sent)  # Gemini's omits thinking.
        cost = given.get("cost", "")
        paid = Decimal(str(cost)) if type(cost) in (int, float) and 0 <= cost < 1e4 else None
        return Usage(sent, min(cached, sent), written, cost=paid)

    def _estimate(self) -> Usage:
        written = [*self.text, *self.reasoning, *(p for call in self.calls for p in call.arguments)]
        received = "".join(map(str, written)).encode(errors="replace")
        return Usage.estimate(size_of(self.ask.steps, self.ask.tools), len(received))


def joined(parts: list[str]) -> str:
    text = "".join(parts)
    if not text.isascii():  # A chunk can end between the two halves of an emoji.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return storable(text)


def replayed(call: Call) -> Json:
    """Several servers fail every later request whose history holds a broken name or arguments."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"
    try:
        value, text = read_json(call.arguments)
    except ValueError:
        value, text = None, ""
    return {"name": name, "arguments": text if isinstance(value, dict) else "{}"}


def unused(reply: Reply) -> str:
    """The history's text for a reply that did nothing. Servers refuse an empty message."""
    return (clip(reply.text, 600) if reply.cut_off else reply.text).strip() or "(nothing)"


def _count(figures: object, name: str) -> int:
    value = figures.get(name) if isinstance(figures, dict) else None
    return int(value) if isinstance(value, int | float) and 0 < value < 1e9 else 0
