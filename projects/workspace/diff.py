"""What changed between two trees, for people and models to read."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from projects.workspace import objects
from projects.workspace.store import Change, Store, is_binary

# difflib's time can grow with the square of a file's length.
MAX_LINES, MAX_BYTES = 20_000, 4 << 20


@dataclass(frozen=True)
class FileDiff:
    """The file is read only when its lines or its note are asked for."""

    store: Store
    path: str
    change: Change
    ahead: dict[str, bytes] = field(default_factory=dict, compare=False)  # From `read_ahead`.

    @property
    def shas(self) -> list[str]:
        return [file.sha for file in self.change if file]

    @property
    def status(self) -> Literal["added", "changed", "deleted"]:
        return "added" if not self.change.old else "changed" if self.change.new else "deleted"

    @property
    def lines(self) -> list[str]:
        """Unified hunks without line ends. Each starts with @, +, - or a space."""
        return self._compared[0]

    @property
    def note(self) -> str:
        """Why there are no lines."""
        return self._compared[1]

    @property
    def added(self) -> int:
        return sum(line.startswith("+") for line in self.lines)

    @property
    def removed(self) -> int:
        return sum(line.startswith("-") for line in self.lines)

    def __str__(self) -> str:
        return "\n".join([f"=== {self.path} ({self.status})", *(self.lines or [self.note])])

    @cached_property
    def _compared(self) -> tuple[list[str], str]:
        if not self.ahead and self.store.size(self.change) > MAX_BYTES:
            return [], "Too large to compare."
        data = self.ahead or self.store.load(self.shas)
        sides = [data[file.sha] if file else b"" for file in self.change]
        if any(map(is_binary, sides)):
            return [], "A binary file."
        if max(side.count(b"\n") for side in sides) > MAX_LINES:
            return [], "Too long to compare."
        before, after = ([line.decode(errors="replace") for line in s.splitlines()] for s in sides)
        if lines := list(difflib.unified_diff(before, after, lineterm=""))[2:]:
            return lines, ""
        return [], "Only its mode or line ends changed." if all(self.change) else "An empty file."


def read_ahead(store: Store, files: Sequence[FileDiff]) -> None:
    """Read as many of these as take `MAX_BYTES` in all, in two queries and not two for each."""
    sizes = objects.describe(store.project_id, {sha for file in files for sha in file.shas})
    chosen, room = [], MAX_BYTES
    for file in files:
        if (size := sum(sizes[sha][1] for sha in file.shas)) <= room:
            chosen.append(file)
            room -= size
    data = store.load(sha for file in chosen for sha in file.shas)
    for file in chosen:
        file.ahead.update({sha: data[sha] for sha in file.shas})


def diff(store: Store, before: str, after: str) -> list[FileDiff]:
    return [FileDiff(store, path, change) for path, change in store.changes(before, after).items()]
