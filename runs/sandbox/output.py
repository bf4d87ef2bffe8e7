"""Keeping the two ends of a command's output, however much there is."""

import re

from projects.text import left_out, storable

# Each part is bounded and the ends are optional, so that a code cut short still matches.
_ESCAPE = re.compile(
    rb"\x1b(?:\[[0-?]{0,64}[ -/]?[@-~]?|\][^\x07\x1b\n]{0,2048}\x07?|[ -/]?[0-~]?)"
)


class Output:
    def __init__(self, limit: int, expect: str) -> None:
        self._head_size = limit // 3
        self._tail_size = limit - self._head_size
        self._head = b""
        self._tail = b""
        self._total = 0
        self._wanted = storable(expect).encode()
        self._searched = b""
        self._last_code = b""
        self.expected = not expect

    def add(self, chunk: bytes) -> None:
        self._total += len(chunk)
        if not self.expected:
            self._search(chunk)
        room = self._head_size - len(self._head)
        self._head += chunk[:room]
        self._tail = (self._tail + chunk[room:][-self._tail_size :])[-self._tail_size :]

    def text(self) -> str:
        missing = self._total - len(self._head) - len(self._tail)
        if not missing:
            return _readable(self._head + self._tail)
        return f"{_readable(self._head)}\n{left_out(missing, 'bytes')}\n{_readable(self._tail)}"

    def _search(self, chunk: bytes) -> None:
        data = self._last_code + chunk
        self._last_code = b""
        if (start := data.rfind(b"\x1b")) >= 0:
            # A code that reaches the end of this chunk may go on in the next.
            if _ESCAPE.fullmatch(data, start):
                self._last_code = data[start:]
            data = _ESCAPE.sub(b"", data)
        data = self._searched + data
        self.expected = self._wanted in data
        self._searched = data[-len(self._wanted) :]


def _readable(data: bytes) -> str:
    return storable(_ESCAPE.sub(b"", data).decode(errors="replace"))
