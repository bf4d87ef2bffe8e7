"""Chat Completions with tools, streamed.

The SDK makes the request. Bodies and chunks stay plain JSON, because building its typed
objects is most of the SDK's cost.
"""

import asyncio
import json
from collections.abc import Iterator
from contextlib import aclosing
from typing import Any

import httpx2
import openai
from django.conf import settings

from projects.text import shorten, storable
from runs.llm.exchange import Ask, Completion, ModelError, Usage
from runs.protocol.steps import Call, Note, Prompt, Reply, Step, ToolResult

Json = dict[str, Any]


class Chat:
    def __init__(self, base_url: str, key: str) -> None:
        self._key = key
        pool = httpx2.Limits(max_connections=None, max_keepalive_connections=100)
        self._client = openai.AsyncOpenAI(
            base_url=base_url,
            api_key=key or "none",
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=20),
            http_client=openai.DefaultAsyncHttpxClient(limits=pool),
        )

    async def close(self) -> None:
        await self._client.close()

    async def complete(self, model: str, ask: Ask) -> Completion:
        body = {
            "model": model,
            "messages": [message for step in ask.steps for message in _messages(step)],
            "tools": [{"type": "function", "function": tool} for tool in ask.tools],
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        stream = _Stream(body)
        try:
            async with asyncio.timeout(settings.AGENCY_CALL_SECONDS):
                response: Any = await self._client.post(
                    "/chat/completions", cast_to=httpx2.Response, body=body, stream=True
                )
                async with aclosing(response):
                    await stream.read(response)
            return stream.completion()
        except openai.APIStatusError as error:
            raise self._status_error(error) from None
        except TimeoutError:
            problem = (
                f"It did not finish in {settings.AGENCY_CALL_SECONDS} s (AGENCY_CALL_SECONDS)."
            )
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            problem = (
                f"The connection to {self._client.base_url} failed: {error.__cause__ or error}"
            )
        except (ValueError, TypeError, AttributeError) as error:
            problem = f"Its reply was not usable: {error}"
        raise ModelError(self._safe(problem), retry=True, usage=stream.usage())

    def _status_error(self, error: openai.APIStatusError) -> ModelError:
        status = error.status_code
        said = error.body.get("message") if isinstance(error.body, dict) else None
        spent = "insufficient_quota" in (error.type, error.code)
        wait = error.response.headers.get("retry-after", "")
        return ModelError(
            self._safe(f"HTTP {status}: {said or error.message}"),
            retry=(status in (408, 429) or status >= 500) and not spent,
            retry_after=float(wait) if wait.isdecimal() else None,
        )

    def _safe(self, message: str) -> str:
        """Some servers quote the key in their errors."""
        return shorten(storable(message.replace(self._key or "\0", "[key]")), 500)


def _messages(step: Step) -> Iterator[Json]:
    match step:
        case Prompt():
            yield {"role": "system", "content": step.system}
            yield {"role": "user", "content": step.user}
        case Reply() if step.calls and not step.cut_off:
            calls = [_replayed(call) for call in step.calls]
            yield {"role": "assistant", "content": step.text, "tool_calls": calls, **step.echo}
        case Reply():
            yield {"role": "assistant", "content": step.text or "(nothing)"}
        case ToolResult():
            yield {"role": "tool", "tool_call_id": step.call_id, "content": step.text}
        case Note():
            yield {"role": "user", "content": step.text}


def _replayed(call: Call) -> Json:
    try:
        arguments = call.arguments if isinstance(json.loads(call.arguments), dict) else "{}"
    except ValueError:  # Several servers fail every later request that holds broken arguments.
        arguments = "{}"
    function = {"name": call.name, "arguments": arguments}
    return {"id": call.id, "type": "function", "function": function}


class _Stream:
    """A reply, put together from its chunks."""

    def __init__(self, body: Json) -> None:
        self.body = body
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.calls: list[tuple[str, list[str]]] = []
        self.slots: dict[int | None, list[str]] = {}
        self.finish = ""
        self.reported: Json = {}

    async def read(self, response: httpx2.Response) -> None:
        # Not aiter_lines: it also splits at U+2028, which JSON strings may hold.
        rest = b""
        async for data in response.aiter_bytes():
            *lines, rest = (rest + data).split(b"\n")
            for line in lines:
                self._line(line)
        self._line(rest)

    def _line(self, line: bytes) -> None:
        if not line.startswith(b"data:") or line[5:].strip() in (b"", b"[DONE]"):
            return
        chunk = json.loads(line[5:])
        if chunk.get("error"):
            raise ValueError(f"the stream carried an error: {chunk['error']}")
        self.reported = chunk.get("usage") or self.reported
        for choice in chunk.get("choices") or ():
            self.finish = choice.get("finish_reason") or self.finish
            delta = choice.get("delta") or {}
            self.text.append(delta.get("content") or "")
            self.reasoning.append(delta.get("reasoning_content") or "")
            for part in delta.get("tool_calls") or ():
                function, index = part.get("function") or {}, part.get("index")
                if function.get("name") or index not in self.slots:
                    self.slots[index] = []
                    self.calls.append((function.get("name") or "", self.slots[index]))
                self.slots[index].append(function.get("arguments") or "")

    def completion(self) -> Completion:
        if not self.finish:
            raise ValueError("the stream ended with no finish reason")
        # Our own ids: gateways send none, or reuse them.
        turn = len(self.body["messages"])
        calls = [
            Call(id=f"c{turn:04}{n:04}", name=storable(name), arguments=storable("".join(parts)))
            for n, (name, parts) in enumerate(self.calls)
        ]
        reasoning = storable("".join(self.reasoning))
        reply = Reply(
            text=storable("".join(self.text)),
            calls=calls,
            cut_off=self.finish in ("length", "content_filter"),
            echo={"reasoning_content": reasoning} if reasoning else {},
        )
        return Completion(reply, self.usage())

    def usage(self) -> Usage:
        if sent := self.reported.get("prompt_tokens"):
            cached = (self.reported.get("prompt_tokens_details") or {}).get("cached_tokens")
            return Usage(sent, cached or 0, self.reported.get("completion_tokens") or 0)
        if not self.text:
            return Usage()
        written = [*self.text, *self.reasoning, *(p for _, parts in self.calls for p in parts)]
        return Usage.estimate(len(json.dumps(self.body)), len(storable("".join(written)).encode()))
