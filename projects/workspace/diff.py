"""What changed between two trees, for people and models to read."""

import difflib
from dataclasses import dataclass
from typing import Literal

from projects.workspace.store import Store, is_binary

# difflib's time can grow with the square of a file's length.
MAX_LINES = 20_000


@dataclass(frozen=True)
class FileDiff:
    path: str
    status: Literal["added", "changed", "deleted"]
    lines: list[str]  # Unified hunks without line ends. Each starts with @, +, - or a space.
    note: str = ""  # Why there are no lines.

    @property
    def added(self) -> int:
        return sum(line.startswith("+") for line in self.lines)

    @property
    def removed(self) -> int:
        return sum(line.startswith("-") for line in self.lines)

    def __str__(self) -> str:
        return "\n".join([f"=== {self.path} ({self.status})", *(self.lines or [self.note])])


def diff(store: Store, before: str, after: str) -> list[FileDiff]:
    changes = store.changes(before, after)
    olds, news = store.versions(changes)
    return [_file_diff(path, olds.get(path), news.get(path)) for path in changes]


def _file_diff(path: str, old: bytes | None, new: bytes | None) -> FileDiff:
    status: Literal["added", "changed", "deleted"]
    status = "added" if old is None else "deleted" if new is None else "changed"
    sides = (old or b"", new or b"")
    if any(map(is_binary, sides)):
        return FileDiff(path, status, [], "A binary file.")
    if max(side.count(b"\n") for side in sides) > MAX_LINES:
        return FileDiff(path, status, [], "Too long to compare.")
    before, after = ([line.decode(errors="replace") for line in s.splitlines()] for s in sides)
    lines = list(difflib.unified_diff(before, after, lineterm=""))[2:]
    note = "Only its mode or line ends changed." if status == "changed" else "An empty file."
    return FileDiff(path, status, lines, "" if lines else note)
