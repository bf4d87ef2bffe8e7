"""Writing the audit trail, and waking whoever watches it."""

import json
from collections.abc import Iterable
from uuid import UUID

from django.db import connection

from projects.access import Actor
from projects.audit.canonical import BODY, digest
from projects.models import Covered, Project
from projects.sql.statements import Clause, at_once, query

CHANNEL = "agency_events"

_SITE_ID = 1
_NOW = Clause("now", "SELECT clock_timestamp() AS time")
# Updating the owner's row puts writers in line and chains the hash, as `canonical.link` does.
_ADVANCE = """
    UPDATE {owners} SET last_event = last_event + 1, last_hash = encode(sha256(convert_to(
        concat_ws(' ', last_hash, last_event + 1, to_char(
            time AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'
        ), %s::text), 'UTF8')), 'hex')
    FROM now WHERE id = %s RETURNING id, last_event, last_hash, time
"""
_COLUMNS = f"number, hash, created_at, {', '.join(BODY)}"
_VALUES = f"last_event, last_hash, time{', %s' * len(BODY)}"
_TO_SITE = (
    _ADVANCE.format(owners="projects_site"),
    f"INSERT INTO projects_siteevent ({_COLUMNS}) SELECT {_VALUES} FROM trail",
)
# The notice carries the project's id: watchers read the rows by number, so a lost notice loses
# nothing. It also marks the steps on a run's way, which not every watcher needs.
_TO_PROJECT = (
    _ADVANCE.format(owners="projects_project"),
    f"""INSERT INTO projects_event (project_id, {_COLUMNS}) SELECT id, {_VALUES} FROM trail
    RETURNING pg_notify('{CHANNEL}', project_id || CASE
        WHEN door = 'engine' AND kind NOT IN ('run.ended', 'run.waiting') THEN ' step' ELSE ''
    END)""",
)


def record(
    project: Project,
    actor: Actor,
    kind: str,
    run_id: UUID | None = None,
    rows: Iterable[Covered] = (),
    /,
    **data: object,
) -> None:
    """Append an event, in the transaction that made the change. It covers the new `rows`."""
    at_once(recording(project.pk, actor, kind, run_id, rows, data))


def recording(
    project_id: int | None,
    actor: Actor,
    kind: str,
    run_id: UUID | None,
    rows: Iterable[Covered],
    data: dict[str, object],
) -> list[Clause]:
    """`record`, as a part of the one statement that makes the change. No project means the site."""
    covers = {row.reference(): row.fingerprint() for row in rows}
    plain = (kind, actor.name, actor.type.value, actor.token, actor.door, run_id)
    body = digest(dict(zip(BODY, (*plain, data, covers), strict=True)))
    advance, append = _TO_SITE if project_id is None else _TO_PROJECT
    return [
        _NOW,
        Clause("trail", advance, (body, project_id or _SITE_ID)),
        Clause("event", append, (*plain, json.dumps(data), json.dumps(covers))),
    ]


def record_site(actor: Actor, kind: str, /, **data: object) -> None:
    """Append to the site's own trail, in the transaction that made the change."""
    at_once(recording(None, actor, kind, run_id=None, rows=(), data=data))


def wake(project_ids: Iterable[int]) -> None:
    """Wake the projects' watchers with no event, once the transaction commits."""
    with connection.cursor() as cursor:
        notify = "SELECT pg_notify(%s, id::text) FROM unnest(%s::bigint[]) AS id"
        cursor.execute(notify, [CHANNEL, list(project_ids)])


def record_once(project: Project, actor: Actor, kind: str, run_id: UUID, /, **data: object) -> bool:
    """For a step that a worker passes again when it takes a run over. Returns whether it is new."""
    same = "SELECT 1 FROM projects_event WHERE run_id = %s AND kind = %s AND data = %s"
    if new := not query(same, run_id, kind, json.dumps(data)):
        record(project, actor, kind, run_id, **data)
    return new
