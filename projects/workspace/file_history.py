"""Which revisions changed a file. They are noted as the head moves, so no view walks history."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from uuid import UUID

from django.db.models import QuerySet

from projects.errors import TooLarge
from projects.models import FileChange, Project, Revision
from projects.workspace.store import FOLDER, Store

_MOST_NOTED = 200_000  # Of one push, newest first.
_SHARING_TREES = 50  # Revisions. A store remembers every tree that it has read.
_MOST_AHEAD, _DEEPEST_AHEAD = 1000, 20  # Folders of one level, and levels.


def note_changes(*revisions: Revision) -> None:
    FileChange.objects.bulk_create(islice(_changes(revisions), _MOST_NOTED), batch_size=5000)


def _changes(revisions: Sequence[Revision]) -> Iterator[FileChange]:
    for end in range(len(revisions), 0, -_SHARING_TREES):
        some = revisions[max(end - _SHARING_TREES, 0) : end]
        store = Store(some[0].project_id)
        _read_ahead(store, {(revision.previous_tree, revision.tree) for revision in some})
        for revision in reversed(some):
            with suppress(TooLarge):  # Of a pushed history, only the end is held to the limits.
                for path in store.changes(revision.previous_tree, revision.tree):
                    yield FileChange(file=_key(revision.project_id, path), revision=revision)


def _read_ahead(store: Store, pairs: set[tuple[str, str]]) -> None:
    """The folders that differ, in one query for each level and not for each revision too."""
    for _ in range(_DEEPEST_AHEAD):
        if not 1 < len(pairs) <= _MOST_AHEAD:
            return
        store.read_trees(chain.from_iterable(pairs))
        pairs = {
            (old.sha, new.sha)
            for before, after in pairs
            for name, new in store.entries(after).items()
            if (old := store.entries(before).get(name))
            and old != new
            and old.mode == new.mode == FOLDER
        }


def changes_of(project: Project, path: str) -> QuerySet[FileChange]:
    return FileChange.objects.filter(file=_key(project.pk, path)).select_related("revision")


def _key(project_id: int, path: str) -> UUID:
    """A path itself can be too long for an index, and need not be valid text."""
    return UUID(bytes=hashlib.sha256(os.fsencode(f"{project_id}/{path}")).digest()[:16])
