"""Chat Completions with tools."""

import json
from collections.abc import Iterator
from typing import Any

from runs.llm.exchange import Ask, Json
from runs.llm.providers import Provider
from runs.llm.talk import PartialCall, Talk, joined, replayed, unused
from runs.protocol.steps import Note, Prompt, Reply, ToolResult

_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_CUT_OFF = ("length", "max_tokens", "model_length", "content_filter")
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")


class Chat(Talk):
    path = "/chat/completions"
    shows_text = True

    def __init__(self, provider: Provider, model: str, voice: str, ask: Ask) -> None:
        super().__init__(provider, model, voice, ask)
        self._open_calls: dict[object, PartialCall] = {}
        self._details: dict[object, Json] = {}
        self._reasoning_field = ""

    def body(self) -> Json:
        body = {"model": self.model, "messages": list(self.messages()), **self.offer()}
        if self.ask.limit:
            body[self.provider.limit_field] = self.ask.limit
        return body | {"stream": True, "stream_options": {"include_usage": True}}

    def offer(self) -> Json:
        tools = [{"type": "function", "function": tool} for tool in self.ask.tools]
        return {"tools": tools} | (
            {"parallel_tool_calls": True} if self.provider.parallel_flag else {}
        )

    def messages(self) -> Iterator[Json]:
        for step in self.ask.steps:
            match step:
                case Prompt():
                    yield {"role": "system", "content": step.system}
                    yield {"role": "user", "content": step.user}
                case Reply() if step.calls and not step.cut_off:
                    yield self._with_calls(step)
                case Reply():
                    yield {"role": "assistant", "content": unused(step)}
                case ToolResult():
                    yield {"role": "tool", "tool_call_id": step.call_id, "content": step.text}
                case Note():
                    yield {"role": "user", "content": step.text}

    def _with_calls(self, reply: Reply) -> Json:
        echo: Any = self.echo_of(reply) or {}
        calls = [{"id": c.id, "type": "function", "function": replayed(c)} for c in reply.calls]
        unsigned = [_UNSIGNED] if self.provider.needs_signature else []
        for call, extra in zip(calls, echo.pop("extra_content", unsigned), strict=False):
            if extra:
                call["extra_content"] = extra
        if not self.provider.takes_reasoning:
            echo = {}
        elif self.provider.needs_reasoning:
            echo.setdefault("reasoning_content", "")
        return {"role": "assistant", "content": reply.text, "tool_calls": calls, **echo}

    def take(self, event: Json) -> None:
        self.reported = event.get("usage") or self.reported
        if event.get("error") or event.get("object") == "error":
            self.fail(event)
        for choice in event.get("choices") or ():
            delta = choice.get("delta") or choice.get("message") or {}
            if text := delta.get("content") or delta.get("refusal"):
                self._take_text(text)
            for name in ("reasoning_content", "reasoning"):
                if thought := delta.get(name):
                    self._reasoning_field = name
                    self.hear(self.reasoning, thought)
                    break
            for detail in delta.get("reasoning_details") or ():
                self._take_detail(detail)
            for part in delta.get("tool_calls") or ():
                self._take_call(part)
            if finish := choice.get("finish_reason"):
                if finish in _BROKEN_OFF:
                    self.fail(choice.get("error") or f"the finish reason was {finish}")
                self.finished, self.cut_off = True, self.cut_off or finish.lower() in _CUT_OFF

    def _take_text(self, content: str | list[Json]) -> None:
        text = content if isinstance(content, str) else "".join(p.get("text", "") for p in content)
        self.hear(self.text, text, self.shows_text)

    def _take_call(self, part: Json) -> None:
        function, index, given_id = part.get("function") or {}, part.get("index"), part.get("id")
        name, piece = function.get("name") or "", function.get("arguments")
        call = self._open_calls.get(index)
        if call is None or (name and call.name and _is_another(call, name, given_id)):
            call = self._open_calls[index] = PartialCall(name, given_id=given_id)
            self.calls.append(call)
        call.name, call.echo = call.name or name, part.get("extra_content") or call.echo
        if piece is not None:
            call.arguments.append(piece if isinstance(piece, str) else json.dumps(piece))
        self.progress += 1

    def _take_detail(self, fragment: Json) -> None:
        """OpenRouter's reasoning comes in fragments, and its signature only in the last."""
        whole = self._details.setdefault((fragment.get("index"), fragment.get("type")), {})
        for name, value in fragment.items():
            if value and name in ("text", "summary", "data"):
                whole[name] = whole.get(name, "") + value
            elif value or (value is not None and name not in whole):
                whole[name] = value
        self.progress += 1

    def echo(self) -> Json:
        echo: Json = {}
        if self._details:
            echo["reasoning_details"] = list(self._details.values())
        elif self.reasoning:
            echo[self._reasoning_field] = joined(self.reasoning)
        if any(call.echo for call in self.calls):
            echo["extra_content"] = [call.echo for call in self.calls]
        return echo


def _is_another(call: PartialCall, name: str, given_id: object) -> bool:
    """Some servers put every call at one index, and some repeat the name in every chunk."""
    if name != call.name or (given_id and call.given_id and given_id != call.given_id):
        return True
    try:
        tail = next((piece.rstrip() for piece in reversed(call.arguments) if piece.strip()), "")
        return tail.endswith("}") and isinstance(json.loads("".join(call.arguments)), dict)
    except ValueError:
        return False
