"""A diff, laid out for a page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from projects.workspace.diff import FileDiff, diff, read_ahead
from projects.workspace.store import Store

# Lines. What is left out of a page is one click away, on the file's own.
MOST_OF_FILE, MOST_OF_PAGE = 500, 3000
MOST_FILES, MOST_CHARACTERS = 100, 2_000_000
_ROW = '<tr class="{}"><td>{}</td><td>{}</td><td>{}</td></tr>'


@dataclass
class ShownDiff:
    file: FileDiff
    rows: SafeString | None = None  # None for a file that is only named, and never read.
    left_out: int = 0


def shown_changes(store: Store, before: str, after: str, only: str = "") -> list[ShownDiff]:
    """Every changed file within the limits, or `only` one, whole."""
    shown = [ShownDiff(file) for file in diff(store, before, after) if only in ("", file.path)]
    room, characters = MOST_OF_PAGE, 0
    read_ahead(store, [each.file for each in shown[:MOST_FILES]])
    for each in shown[:MOST_FILES]:
        lines = each.file.lines if only else each.file.lines[: min(room, MOST_OF_FILE)]
        each.rows = format_html_join("", _ROW, _numbered(lines))
        each.left_out = len(each.file.lines) - len(lines)
        room, characters = room - len(lines), characters + sum(map(len, each.file.lines))
        if not room or characters > MOST_CHARACTERS:
            break
    return shown


def _numbered(lines: list[str]) -> Iterator[tuple[str, int | str, int | str, str]]:
    old = new = 0
    for line in lines:
        if hunk := re.match(r"@@ -(\d+)\S* \+(\d+)", line):
            old, new = int(hunk[1]), int(hunk[2])
            yield "hunk", "", "", line
            continue
        added, removed = line.startswith("+"), line.startswith("-")
        kind = "added" if added else "removed" if removed else "same"
        yield kind, "" if added else old, "" if removed else new, line[1:]
        if not added:
            old += 1
        if not removed:
            new += 1
