"""A piece of changed code, and its file under each control."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from runs.gate.code.outline import Control, Edit


@dataclass(frozen=True)
class Unit:
    """A changed function, or a changed program that the gate cannot take apart."""

    path: str
    name: str  # Qualified ("Cart.total"), and unique in its file; "" for a whole program.
    on_page: bool
    _data: bytes = field(repr=False, compare=False)
    _hollow: Control = field(repr=False, compare=False)
    _wrong: Control | None = field(repr=False, compare=False)

    @property
    def has_wrong(self) -> bool:
        return self._wrong is not None

    def hollow(self) -> bytes:
        """The whole file, with this function returning at once or this program emptied."""
        return _apply(self._data, [self._hollow])

    def wrong(self) -> bytes | None:
        """The whole file, with this function's result altered. None if there is no result."""
        return _apply(self._data, [self._wrong]) if self._wrong else None


def hollow_all(units: Sequence[Unit]) -> dict[str, bytes]:
    """Each file with all the given units hollow at once. A program takes its functions with it."""
    by_path: dict[str, list[Unit]] = {}
    for unit in units:
        by_path.setdefault(unit.path, []).append(unit)
    files = {}
    for path, group in by_path.items():
        programs = [unit for unit in group if not unit.name]
        files[path] = _apply(group[0]._data, [unit._hollow for unit in programs or group])
    return files


def _apply(data: bytes, controls: Sequence[Control]) -> bytes:
    first = controls[0]
    # An edit that several controls share is made once.
    edits = list(first.edits)
    shared = set(edits)
    edits += [edit for control in controls[1:] for edit in control.edits if edit not in shared]
    edits.sort(key=lambda edit: edit.at)

    parts, done = [], 0
    for edit in edits:
        parts += [data[done : edit.at], edit.text.encode("ascii")]
        done = edit.at + edit.removes
    parts.append(data[done:])
    if first.comment:
        parts += [b"\n" + first.comment + line for line in _edited_lines(data, edits)]
        parts.append(f"\n{first.footer}\n".encode("ascii"))
    return b"".join(parts)


def _edited_lines(data: bytes, edits: Sequence[Edit]) -> list[bytes]:
    lines = data.splitlines(keepends=True)
    starts = [0, *accumulate(map(len, lines[:-1]))]
    numbers = dict.fromkeys(bisect_right(starts, edit.at) - 1 for edit in edits)
    # In JavaScript these two characters would end the comment.
    return [
        lines[number].rstrip().replace("\u2028".encode(), b" ").replace("\u2029".encode(), b" ")
        for number in numbers
    ]
