"""Replies whose usage the test decides."""

import json

from tests.support.model import Raw, sse


def using(reply, sent, received=0, cached=0, **more):
    calls = [
        {"index": n, "id": f"call_{n}", "function": {"name": name, "arguments": json.dumps(given)}}
        for n, (name, given) in enumerate(reply)
    ]
    usage = {"prompt_tokens": sent, "completion_tokens": received, **more}
    usage["prompt_tokens_details"] = {"cached_tokens": cached}
    choice = {"index": 0, "delta": {"tool_calls": calls}, "finish_reason": "tool_calls"}
    return Raw(sse({"choices": [choice]}, {"choices": [], "usage": usage}))


def refuses(status, message):
    headers = {"Content-Type": "application/json", "Retry-After": "0"}
    return Raw(json.dumps({"error": {"message": message}}), status, headers)
