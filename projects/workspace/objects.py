"""Git objects as rows, many at once: few queries, and a few megabytes in memory at a time."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import psycopg
from django.db import connection

COMMIT, TREE, BLOB, TAG = 1, 2, 3, 4
NAMES = {COMMIT: b"commit", TREE: b"tree", BLOB: b"blob", TAG: b"tag"}
_BATCH_ROWS, _BATCH_BYTES = 2000, 4 << 20
# A join, because the planner may answer `= ANY` by reading all of the project's rows.
_NAMED = """
    FROM unnest(%s::text[]) AS wanted (id), LATERAL (
        SELECT * FROM projects_gitobject WHERE project_id = %s AND sha = wanted.id LIMIT 1
    ) AS found
"""


class Raw(NamedTuple):
    sha: str
    kind: int
    data: bytes

    @classmethod
    def of(cls, kind: int, data: bytes) -> "Raw":
        digest = hashlib.sha1(b"%s %d\0" % (NAMES[kind], len(data)))
        digest.update(data)
        return cls(digest.hexdigest(), kind, data)


def query(sql: str, *values: object) -> list[Any]:
    """In binary. Django's cursor would carry each file as hexadecimal text.

    Not prepared: a plan made for a few objects would be kept all through a large import.
    """
    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        cursor.execute(sql.encode(), values, binary=True, prepare=False)
        return cursor.fetchall() if cursor.description else []


def describe(project_id: int, shas: Iterable[str]) -> dict[str, tuple[int, int]]:
    """The kind and the size of each of these that the project holds."""
    rows = query(f"SELECT sha, kind, octet_length(data) {_NAMED}", list(shas), project_id)
    return {sha: (kind, size) for sha, kind, size in rows}


def load(project_id: int, shas: Iterable[str]) -> dict[str, Raw]:
    """In one query, so only for a few objects or small ones."""
    rows = query(f"SELECT sha, kind, data {_NAMED}", list(set(shas)), project_id)
    return {row[0]: Raw._make(row) for row in rows}


def read_batches(project_id: int, shas: Iterable[str]) -> Iterator[list[Raw]]:
    """Those of these objects that the project holds, in the order given."""
    wanted = list(shas)
    for start in range(0, len(wanted), _BATCH_ROWS):
        window = wanted[start : start + _BATCH_ROWS]
        found = describe(project_id, window)
        for batch in _batches((sha, found[sha][1]) for sha in window if sha in found):
            loaded = load(project_id, batch)
            yield [loaded[sha] for sha in batch]


def read(project_id: int, shas: Iterable[str]) -> Iterator[Raw]:
    return chain.from_iterable(read_batches(project_id, shas))


def write(project_id: int, objects: Iterable[Raw]) -> None:
    for batch in _batches((item, len(item.data)) for item in objects):
        query(
            "INSERT INTO projects_gitobject (project_id, sha, kind, data) SELECT %s, * "
            "FROM unnest(%s::text[], %s::smallint[], %b::bytea[]) ON CONFLICT DO NOTHING",
            project_id,
            *map(list, zip(*batch, strict=True)),
        )


def copy(source_id: int, project_id: int, shas: Iterable[str]) -> None:
    """From another project, without their leaving the database."""
    query(
        "INSERT INTO projects_gitobject (project_id, sha, kind, data) "
        f"SELECT %s, sha, kind, data {_NAMED} ON CONFLICT DO NOTHING",
        project_id,
        list(shas),
        source_id,
    )


def _batches(sized: Iterable[tuple[Any, int]]) -> Iterator[list[Any]]:
    batch, total = [], 0
    for item, size in sized:
        batch.append(item)
        total += size
        if total >= _BATCH_BYTES or len(batch) >= _BATCH_ROWS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
