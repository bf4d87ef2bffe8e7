"""Tool calls as a reply held to a JSON schema, for servers that ignore or refuse `tools`."""

import json
import re
from collections.abc import Iterator
from itertools import groupby

from runs.llm.chat import Chat
from runs.llm.exchange import Completion, Json
from runs.llm.talk import PartialCall, joined, replayed, unused
from runs.protocol.arguments import fold, read_json
from runs.protocol.steps import Note, Prompt, Reply, ToolResult

_FORM = """

## Tools
You act only by calling tools. Every reply is one JSON object and nothing else:
{"calls": [{"name": "the tool", "arguments": {}}]}
The results come in the next message. The tools are:
"""
_THOUGHTS = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


class Schema(Chat):
    shows_text = False

    def offer(self) -> Json:
        if not self.provider.json_schema:
            return {"response_format": {"type": "json_object"}}
        forms = [
            _object(name={"type": "string", "enum": [tool["name"]]}, arguments=tool["parameters"])
            for tool in self.ask.tools
        ]
        schema = _object(calls={"type": "array", "items": {"anyOf": forms}, "minItems": 1})
        form = {"name": "calls", "schema": schema}
        return {"response_format": {"type": "json_schema", "json_schema": form}}

    def messages(self) -> Iterator[Json]:
        # Some chat templates refuse two messages in a row from one side.
        for role, turns in groupby(self._turns(), key=lambda turn: turn[0]):
            yield {"role": role, "content": "\n\n".join(text for _, text in turns)}

    def _turns(self) -> Iterator[tuple[str, str]]:
        names: dict[str, str] = {}
        for step in self.ask.steps:
            match step:
                case Prompt():
                    # The schema only steers sampling: the model never sees it.
                    tools = (json.dumps(t, separators=(",", ":")) for t in self.ask.tools)
                    yield "system", step.system + _FORM + "\n".join(tools)
                    yield "user", step.user
                case Reply() if step.calls and not step.cut_off:
                    calls = {call.id: replayed(call) for call in step.calls}
                    names = {key: call["name"] for key, call in calls.items()}
                    form = '{{"name": "{name}", "arguments": {arguments}}}'
                    listed = ", ".join(form.format(**call) for call in calls.values())
                    yield "assistant", f'{{"calls": [{listed}]}}'
                case Reply():
                    yield "assistant", unused(step)
                case ToolResult():
                    yield "user", f"Result of {names[step.call_id]}:\n{step.text}"
                case Note():
                    yield "user", step.text

    def completion(self) -> Completion:
        if self.finished and not self.calls and (calls := _calls(joined(self.text))):
            self.calls, self.text = calls, []
        return super().completion()

    def echo(self) -> Json:
        return {}


def _object(**properties: Json) -> Json:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _calls(text: str) -> list[PartialCall]:
    """Only a whole reply is read as calls. JSON that is quoted in prose is never obeyed."""
    text = _THOUGHTS.sub("", text).strip()
    try:
        value, _ = read_json(text)
    except ValueError:
        # As a call with no name, so that the role gets the parser's own error.
        return [PartialCall("", [text])] if text.startswith(("{", "```json")) else []
    given = _folded(value)
    listed = given.get("calls", given.get("toolcalls", value))
    found = []
    for call in map(_folded, listed if isinstance(listed, list) else [listed]):
        call = _folded(call.get("function")) or call
        if isinstance(name := call.get("name", call.get("tool")), str):
            arguments = next(
                (call[k] for k in ("arguments", "args", "parameters") if k in call), call
            )
            found.append(PartialCall(name, [json.dumps(arguments, ensure_ascii=False)]))
        elif call:
            found.append(PartialCall("", ["{}"]))
    return found


def _folded(value: object) -> Json:
    return {fold(key): item for key, item in value.items()} if isinstance(value, dict) else {}
