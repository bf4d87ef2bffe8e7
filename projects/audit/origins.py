"""Which revisions changed a file. They are noted as the head moves, so no view walks history."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from uuid import UUID

from django.db.models import QuerySet

from projects.errors import TooLarge
from projects.models import FileChange, Project, Revision
from projects.workspace.store import Store

_MOST_NOTED = 200_000  # Of one push, newest first.
_SHARING_TREES = 50  # Revisions. A store remembers every tree that it has read.


def note_changes(*revisions: Revision) -> None:
    FileChange.objects.bulk_create(islice(_changes(revisions), _MOST_NOTED), batch_size=5000)


def _changes(revisions: Sequence[Revision]) -> Iterator[FileChange]:
    for index, revision in enumerate(reversed(revisions)):
        if index % _SHARING_TREES == 0:
            store = Store(revision.project_id)
        with suppress(TooLarge):  # Of a pushed history, only the end is held to the limits.
            for path in store.changes(revision.previous_tree, revision.tree):
                yield FileChange(file=_key(revision.project_id, path), revision=revision)


def changes_of(project: Project, path: str) -> QuerySet[FileChange]:
    return FileChange.objects.filter(file=_key(project.pk, path)).select_related("revision")


def _key(project_id: int, path: str) -> UUID:
    """A path itself can be too long for an index, and need not be valid text."""
    return UUID(bytes=hashlib.sha256(os.fsencode(f"{project_id}/{path}")).digest()[:16])
