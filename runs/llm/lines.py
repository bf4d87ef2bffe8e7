"""Reading a reply's bytes as they arrive."""

import json
from contextlib import suppress

from runs.llm.exchange import ModelError
from runs.llm.talk import Talk

_MOST_BYTES = 100_000_000


def check_size(size: int) -> None:
    if size > _MOST_BYTES:
        raise ModelError(f"Its reply passed {_MOST_BYTES:,} bytes.", retry=False)


class Lines:
    """Server-sent events, or the plain JSON of a server that ignores `stream`."""

    def __init__(self, talk: Talk) -> None:
        self.talk, self.done, self.size = talk, False, 0
        self.rest: list[bytes] = []
        self.plain: list[bytes] | None = []

    def feed(self, data: bytes) -> None:
        self.size += len(data)
        check_size(self.size)
        self.rest.append(data)
        if b"\n" in data:
            # Not as text, which also splits at U+2028, which JSON strings may hold.
            *lines, last = b"".join(self.rest).split(b"\n")
            self.rest = [last]
            for line in lines:
                self._line(line)

    def close(self) -> None:
        self._line(b"".join(self.rest))
        if self.plain:
            event = None
            with suppress(ValueError):
                event = json.loads(b"\n".join(self.plain))
            if not isinstance(event, dict):
                raise ValueError("it is not a stream or JSON. The address usually ends in /v1.")
            self.talk.take(event)

    def _line(self, line: bytes) -> None:
        if line.startswith(b"data:"):
            self.plain, data = None, line[5:].strip()
            if data == b"[DONE]":
                self.done = True
            elif data:
                self.talk.take(json.loads(data.decode()))
        elif self.plain is not None and line.strip() and not line.startswith((b":", b"event:")):
            self.plain.append(line)
