"""Three-way merges of trees."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from merge3 import Merge3

from projects.errors import Refusal
from projects.workspace.store import LINK, SUBMODULE, Content, File, Store, is_binary

CONFLICT_MARKER = b"<<<<<<< already accepted"


class Merged(NamedTuple):
    tree: str
    conflicts: list[str]


def merge(store: Store, base: str, accepted: str, draft: str) -> Merged:
    """Bring the draft's changes since `base` into `accepted`.

    A conflict in text is marked in the file. Any other leaves the accepted side as it is.
    """
    if accepted in (base, draft):
        return Merged(draft, [])
    changes = store.changes(base, draft)
    deleted = [p for p, (old, new) in changes.items() if not new and store.find(accepted, p) == old]
    tree = store.apply(accepted, dict.fromkeys(deleted))
    edits: dict[str, Content | File] = {}
    conflicts = []
    for path, (old, new) in changes.items():
        current = store.find(tree, path)
        if current == new:
            continue
        try:
            store.check_room(tree, path)
        except Refusal:
            conflicts.append(path)
            continue
        if new and current == old:
            edits[path] = new
        elif new and current:
            edits[path], clean = _merge_file(store, old, current, new)
            if not clean:
                conflicts.append(path)
        else:
            conflicts.append(path)
    return Merged(store.apply(tree, edits), conflicts)


def _merge_file(
    store: Store, base: File | None, accepted: File, draft: File
) -> tuple[Content | File, bool]:
    if any(file and file.mode == SUBMODULE for file in (base, accepted, draft)):
        return accepted, False
    texts = [store.data(file) if file else b"" for file in (base, accepted, draft)]
    if LINK in (accepted.mode, draft.mode) or any(map(is_binary, texts)):
        return accepted, False
    lines: list[bytes] = []
    clean = True
    old, left, right = (text.splitlines(True) for text in texts)
    groups: Iterable[Any] = Merge3(old, left, right).merge_groups()
    for kind, *sides in groups:
        if kind == "conflict":
            clean = False
            ours, theirs = (b"".join(side).removesuffix(b"\n") + b"\n" for side in sides[1:])
            lines += [CONFLICT_MARKER + b"\n", ours, b"=======\n", theirs, b">>>>>>> this task\n"]
        else:
            lines += sides[0]
    mode = accepted.mode if base and base.mode == draft.mode else draft.mode
    return Content(b"".join(lines), mode), clean
