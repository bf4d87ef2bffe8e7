"""OpenAI's Responses API, with nothing stored on its side."""

from collections.abc import Iterator
from typing import Any

from runs.llm.exchange import Ask, Json
from runs.llm.providers import Provider
from runs.llm.talk import PartialCall, Talk, replayed, unused
from runs.protocol.steps import Note, Prompt, Reply, ToolResult


class Responses(Talk):
    path = "/responses"

    def __init__(self, provider: Provider, model: str, voice: str, ask: Ask) -> None:
        super().__init__(provider, model, voice, ask)
        self._items: list[Json] = []

    def body(self) -> Json:
        ask = self.ask
        body = {
            "model": self.model,
            "instructions": next(step.system for step in ask.steps if isinstance(step, Prompt)),
            "input": list(self._input()),
            # Without `strict`, every property can become required.
            "tools": [{"type": "function", **tool, "strict": False} for tool in ask.tools],
            "store": False,
            "stream": True,
        }
        if ask.limit:
            body["max_output_tokens"] = ask.limit
        if self.provider.reasoning_options:
            body["include"] = ["reasoning.encrypted_content"]
            if ask.on_text:
                body["reasoning"] = {"summary": "auto"}
        return body

    def _input(self) -> Iterator[Json]:
        for step in self.ask.steps:
            match step:
                case Prompt():
                    yield {"role": "user", "content": step.user}
                case Reply() if step.calls and not step.cut_off:
                    yield from self._with_calls(step)
                case Reply():
                    yield {"role": "assistant", "content": unused(step)}
                case ToolResult():
                    yield {
                        "type": "function_call_output",
                        "call_id": step.call_id,
                        "output": step.text,
                    }
                case Note():
                    yield {"role": "user", "content": step.text}

    def _with_calls(self, reply: Reply) -> Iterator[Json]:
        said = [{"role": "assistant", "content": reply.text}] if reply.text else []
        items: Any = self.echo_of(reply) or said + [{"type": "function_call"}] * len(reply.calls)
        calls = iter(reply.calls)
        for item in items:
            if item.get("type") == "function_call":
                call = next(calls)
                yield {**item, "call_id": call.id, **replayed(call)}
            else:
                yield item

    def take(self, event: Json) -> None:
        match event.get("type", "").removeprefix("response."):
            case "output_text.delta" | "refusal.delta":
                self.hear(self.text, event["delta"])
            case "reasoning_summary_text.delta" | "reasoning_text.delta":
                self.hear(self.reasoning, event["delta"])
            case "function_call_arguments.delta":
                self.hear(self.reasoning, event["delta"], shown=False)  # Counted, and no more.
            case "output_item.done":  # Not `.added`, whose encrypted content may be partial.
                self._items.append(event["item"])
            case "completed" | "incomplete" | "failed" as status:
                self._finish({"status": status, **event["response"]})
            case "error":
                self.fail(event)
            case "" if event.get("error") or "output" in event:
                self._finish(event)

    def _finish(self, response: Json) -> None:
        self.reported = response.get("usage") or {}
        if response.get("error") or response.get("status") not in ("completed", "incomplete"):
            self.fail(response.get("error") or f"its status was {response.get('status')}")
        self._items = self._items or response.get("output") or []
        self.finished, self.cut_off = True, response["status"] == "incomplete"
        self.calls = [
            PartialCall(item["name"], [item["arguments"]])
            for item in self._items
            if item["type"] == "function_call"
        ]
        self.text = self.text or [
            part.get("text") or part.get("refusal") or ""
            for item in self._items
            if item["type"] == "message"
            for part in item["content"]
        ]

    def echo(self) -> list[Json]:
        """Every item in order. A call is only a place, since the journal has its arguments."""
        items: list[Json] = [
            {key: item[key] for key in ("type", "id") if key in item}
            if item["type"] == "function_call"
            else item
            for item in self._items
            if item["type"] != "reasoning" or item.get("encrypted_content")
        ]
        if len(items) == len(self._items):
            return items
        # Reasoning that is not encrypted cannot be replayed, nor can the ids that depend on it.
        return [{key: value for key, value in item.items() if key != "id"} for item in items]
