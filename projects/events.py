"""Writing the audit trail, and waking whoever watches it."""

import json
from uuid import UUID

from django.db import connection

from projects.access import Actor
from projects.models import Project, SiteEvent

CHANNEL = "agency_events"

# One statement, because this is the product's most frequent write. The notice carries only
# the project's id: watchers read the rows by number, so a lost notice loses nothing.
_APPEND = """
    WITH counter AS (
        UPDATE projects_project SET last_event = last_event + 1 WHERE id = %s
        RETURNING id, last_event
    )
    INSERT INTO projects_event (project_id, number, kind, actor, door, run_id, data, created_at)
    SELECT id, last_event, %s, %s, %s, %s, %s, clock_timestamp() FROM counter
    RETURNING pg_notify(%s, project_id::text)
"""


def record(
    project: Project, actor: Actor, kind: str, run_id: UUID | None = None, /, **data: object
) -> None:
    """Append an event, in the transaction that made the change."""
    with connection.cursor() as cursor:
        values = (project.pk, kind, actor.name, actor.door, run_id, json.dumps(data), CHANNEL)
        cursor.execute(_APPEND, values)


def record_site(actor: Actor, kind: str, /, **data: object) -> None:
    """Append to the site's own trail, in the transaction that made the change."""
    SiteEvent.objects.create(kind=kind, actor=actor.name, door=actor.door, data=data)


def record_once(project: Project, actor: Actor, kind: str, run_id: UUID, /, **data: object) -> bool:
    """For a step that a worker passes again when it takes a run over. Returns whether it is new."""
    if new := not project.events.filter(run_id=run_id, kind=kind, data=data).exists():
        record(project, actor, kind, run_id, **data)
    return new
