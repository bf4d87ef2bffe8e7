"""Which revisions changed a file. They are noted as the head moves, so no view walks history."""

import hashlib
import os
from uuid import UUID

from django.db.models import QuerySet

from projects.models import FileChange, Project, Revision
from projects.workspace.store import Store


def note_changes(*revisions: Revision) -> None:
    store = Store(revisions[0].project_id)
    for revision in revisions:
        paths = store.changes(revision.previous_tree, revision.tree)
        rows = [FileChange(file=_key(store.project_id, path), revision=revision) for path in paths]
        FileChange.objects.bulk_create(rows)


def changes_of(project: Project, path: str) -> QuerySet[FileChange]:
    return FileChange.objects.filter(file=_key(project.pk, path)).select_related("revision")


def _key(project_id: int, path: str) -> UUID:
    """A path itself can be too long for an index, and need not be valid text."""
    return UUID(bytes=hashlib.sha256(os.fsencode(f"{project_id}/{path}")).digest()[:16])
