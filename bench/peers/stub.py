"""The model that everyone calls: it streams the workload's replies, and keeps the prompts."""

import asyncio
import bisect
import json
import os
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from bench.peers.workload import Workload

CHUNKS = 40
Json = dict[str, Any]


@dataclass(frozen=True)
class Prompts:
    total: int
    missed: int  # By a perfect prefix cache, which keeps every earlier prompt.


class Stub:
    """It is on asyncio, as a thread for each of 1,000 calls would take the contenders' CPU."""

    def __init__(self) -> None:
        self.url, self.workload, self.bodies = "", Workload(), list[bytes]()
        self._seed = 0

    def begin(self, workload: Workload) -> None:
        self.workload, self.bodies = workload, []

    def prompts(self, calls: slice) -> Prompts:
        """A prompt is its tools and then its messages, as compact JSON."""
        earlier, sizes = list[str](), list[tuple[int, int]]()
        for body in map(json.loads, self.bodies):
            parts = [*body.get("tools", ()), *body["messages"]]
            prompt = json.dumps(parts, sort_keys=True, separators=(",", ":"))
            place = bisect.bisect(earlier, prompt)
            neighbours = earlier[max(0, place - 1) : place + 1]
            shared = (os.path.commonprefix([prompt, n]) for n in neighbours)  # noqa: RUF071
            cached = max(map(len, shared), default=0)
            earlier.insert(place, prompt)
            sizes.append((len(prompt), len(prompt) - cached))
        return Prompts(*map(sum, zip(*sizes[calls], strict=True)))

    async def talk(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                length = re.search(rb"(?i)content-length: *(\d+)", head)
                body = await reader.readexactly(int(length[1]) if length else 0)
                if not head.startswith(b"POST /v1/chat/completions "):
                    writer.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
                    continue
                self.bodies.append(body)
                events = [*map(json.dumps, self._chunks(body)), "[DONE]"]
                await asyncio.sleep(self.workload.latency)
                frames = "".join(f"{len(e) + 8:x}\r\ndata: {e}\n\n\r\n" for e in events)
                writer.write(
                    b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
                    b"Transfer-Encoding: chunked\r\n\r\n%s0\r\n\r\n" % frames.encode()
                )

    def _chunks(self, body: bytes) -> Iterator[Json]:
        self._seed += 1
        head = {"id": f"reply-{self._seed}", "object": "chat.completion.chunk", "created": 1}
        head["model"] = "stub"
        deltas = self._deltas(json.loads(body))
        finish = "tool_calls" if "tool_calls" in deltas[0] else "stop"
        for delta in [deltas[0] | {"role": "assistant"}, *deltas[1:], {}]:
            choice = {"index": 0, "delta": delta, "finish_reason": None if delta else finish}
            yield head | {"choices": [choice]}
        read = len(body) // 4
        usage = {"prompt_tokens": read, "completion_tokens": CHUNKS, "total_tokens": read + CHUNKS}
        yield head | {"choices": [], "usage": usage}

    def _deltas(self, request: Json) -> list[Json]:
        messages, step = request["messages"], 0
        for message in messages:
            finished = message["role"] == "assistant" and not message.get("tool_calls")
            step = 0 if finished else step + (message["role"] == "tool")
        role = re.findall(r"You are the (\w+)", messages[0]["content"])[0]
        task = re.search(r"## Your goal\nPart (\d+)", messages[1]["content"] or "")
        (name, arguments), words = self.workload.reply(
            role, step, int(task[1]) if task else 0, self._seed
        )
        if all(tool["function"]["name"] != name for tool in request.get("tools") or ()):
            return [{"content": piece} for piece in _pieces(words)]
        opening = {"id": f"call_{self._seed:024}", "type": "function"}
        parts: list[Json] = [opening | {"function": {"name": name, "arguments": ""}}]
        parts += [{"function": {"arguments": piece}} for piece in _pieces(json.dumps(arguments))]
        return [{"tool_calls": [{"index": 0, **part}]} for part in parts]


def _pieces(text: str) -> list[str]:
    size = -(-len(text) // CHUNKS)
    return [text[start : start + size] for start in range(0, len(text), size)]


@contextmanager
def serving() -> Iterator[Stub]:
    stub, loop = Stub(), asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(stub.talk, "127.0.0.1", 0, backlog=2048))
    stub.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield stub
    finally:
        loop.call_soon_threadsafe(server.close)
