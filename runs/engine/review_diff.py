"""What a reviewer is shown of a task's changes. It pays for this text on each of its calls."""

from collections.abc import Sequence
from typing import NamedTuple

from projects.text import clip, shorten
from projects.workspace.diff import FileDiff
from runs.gate.code.languages import outline
from runs.protocol.payload import FOLDER, whole_file

MOST_FILES, MOST_CHARACTERS = 200, 400_000
_WORTH_SAVING = 1000  # Characters.


class Shown(NamedTuple):
    diff: str
    removed: str = ""  # The old lines of rewritten programs, which are read on request.


def show(changes: Sequence[FileDiff], *, refactor: bool = False) -> Shown:
    """Files past the limits are named and not read."""
    parts, removed, room = list[str](), list[str](), MOST_CHARACTERS
    for change in changes[:MOST_FILES]:
        text, old_lines = (clip(part, MOST_CHARACTERS // 2) for part in _one(change, refactor))
        parts.append(text)
        removed.append(old_lines)
        if (room := room - len(text) - len(old_lines)) <= 0:
            break
    if rest := changes[len(parts) :]:
        names = "\n".join(f"{change.path} ({change.status})" for change in rest)
        parts.append(f"=== {len(rest):,} more files, whose changes are not shown")
        parts.append(clip(names, MOST_CHARACTERS // 10))
    return Shown("\n".join(parts), "\n".join(filter(None, removed)))


def _one(change: FileDiff, refactor: bool) -> Shown:
    """A new file is shown as it is, and so is a program whose diff would be the longer read.

    Prose and refactors always get the diff, since they are judged against what was there.
    """
    old, new = change.change
    path, hunks = change.path, str(change)
    if not new or not change.lines:
        return Shown(hunks)
    data = change.store.data(new)
    whole = whole_file(path, data.decode(errors="replace"))
    if not old:
        return Shown(f"=== {path} (added)\n{whole}")
    if refactor or len(hunks) < len(whole) + _WORTH_SAVING:
        return Shown(hunks)
    before, after = outline(path, change.store.data(old)), outline(path, data)
    if not (before.functions or before.statements):
        return Shown(hunks)
    lost = sorted({f.name for f in before.functions} - {f.name for f in after.functions})
    gone = f"it no longer has {shorten(', '.join(lost), 1000)}; " if lost else ""
    title = f"=== {path} (rewritten; {gone}{change.removed} old lines are in {FOLDER}removed)"
    old_lines = (line for line in change.lines if line.startswith("-"))
    return Shown(f"{title}\n{whole}", "\n".join([f"=== {path}", *old_lines]))
