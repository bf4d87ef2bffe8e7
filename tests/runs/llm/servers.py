"""A server that plays any provider, and the shapes of their replies."""

import json
from types import SimpleNamespace

from tests.support.model import Raw, Says, ScriptedModel, sse, stream


class AnyProvider(ScriptedModel):
    """It takes any request. Replies are used in order, and then `otherwise` answers."""

    def reset(self):
        super().reset()
        self.queue, self.otherwise = [], None

    def play(self, *replies, otherwise=None):
        self.queue += replies
        self.otherwise = otherwise

    @property
    def bodies(self):
        return [request.body for request in self.requests]

    def answer(self, path, key, body):
        self.requests.append(request := SimpleNamespace(path=path, key=key, body=body))
        reply = self.queue.pop(0) if self.queue else self.otherwise
        while callable(reply):
            reply = reply(request)
        if reply is None:
            self.faults.append(f"unexpected call to {path}")
            return refuses(400, "unexpected")
        if isinstance(reply, Raw):
            return reply
        return Raw(stream(reply if isinstance(reply, Says) else Says(calls=reply), body))


def refuses(status, message, headers=None, **fields):
    return Raw(json.dumps({"error": {"message": message, **fields}}), status, headers or {})


def chunk(finish=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish}]}


def part(name=None, arguments=None, **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


def counted(calls, **usage):
    parts = [part(name, json.dumps(given), index=n) for n, (name, given) in enumerate(calls)]
    return Raw(sse(chunk("tool_calls", tool_calls=parts), {"choices": [], "usage": usage}))


def as_json(calls):
    listed = [{"name": name, "arguments": arguments} for name, arguments in calls]
    return Says(json.dumps({"calls": listed}))


def responds(calls, *first, status="completed"):
    """A stream of the Responses API. `first` are the output items before the calls."""
    items = [*first] + [
        {"type": "function_call", "id": f"fc_{n}", "call_id": "same", "name": name}
        | {"arguments": given if isinstance(given, str) else json.dumps(given)}
        for n, (name, given) in enumerate(calls)
    ]
    events = [{"type": "response.created", "response": {}}]
    for item in items:
        begun = {**item, "encrypted_content": "partial"}
        events.append({"type": "response.output_item.added", "item": begun})
        for said in item.get("summary", ()):
            events.append({"type": "response.reasoning_summary_text.delta", "delta": said["text"]})
        for said in item.get("content", ()):
            events.append({"type": "response.output_text.delta", "delta": said["text"]})
        events.append({"type": "response.output_item.done", "item": item})
    usage = {"input_tokens": 90, "input_tokens_details": {"cached_tokens": 60}, "output_tokens": 9}
    events.append({"type": f"response.{status}", "response": {"status": status, "usage": usage}})
    return Raw("".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events))
