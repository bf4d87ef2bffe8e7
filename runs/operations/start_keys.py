"""Making a start safe to retry."""

import hashlib
import json
from typing import Any

from projects.access import Actor
from projects.errors import Conflict, checked_text
from projects.models import Project
from runs.models import Run, StartKey


class KeyReused(Conflict):
    code = "key_reused"


def start_key(actor: Actor, project: Project, key: str, asked: Any) -> StartKey:
    """An unsaved row. A key is one person's, in one project."""
    text = json.dumps(asked, sort_keys=True, default=_plain)
    key, digest = checked_text(key, "Idempotency-Key", 255), _plain(text.encode())
    return StartKey(project=project, author=actor.name, key=key, digest=digest)


def started_with(key: StartKey) -> Run | None:
    """Under the project's lock, so that of several retries at once only one finds no run."""
    used = StartKey.objects.filter(project=key.project, author=key.author, key=key.key).first()
    if used and used.digest != key.digest:
        raise KeyReused(f"This Idempotency-Key started run {used.run.number}, with another body.")
    return used.run if used else None


def _plain(value: object) -> str:
    return hashlib.sha256(value).hexdigest() if isinstance(value, bytes) else str(value)
