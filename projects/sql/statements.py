"""Prepared statements, for the writes that every step of a run makes.

Django builds a query's text, and Postgres plans it, anew each time, which costs several times as
much as running it. Everything that is not this frequent uses the ORM.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Field, Model
from psycopg.pq import Format

Row = TypeVar("Row", bound=Model)


class Clause(NamedTuple):
    """A statement that has not been sent, so that it can be a part of `at_once`."""

    name: str
    sql: str
    values: Sequence[object] = ()


def query(sql: str, *values: object) -> list[Any]:
    """Django's own cursor puts the values into the text, which rules preparing out."""
    database: Any = connections[DEFAULT_DB_ALIAS]
    if database.connection is None:
        database.ensure_connection()
    with database.wrap_database_errors, psycopg.Cursor(database.connection) as cursor:
        cursor.format = Format.BINARY  # Django leaves JSON unparsed in text format.
        logged = database.make_debug_cursor(cursor) if database.queries_logged else cursor
        logged.execute(sql, values)
        return cursor.fetchall() if cursor.rownumber is not None else []


def at_once(clauses: Sequence[Clause], result: str = "SELECT") -> list[Any]:
    """One statement, and so one round trip. Its clauses do not see each other's changes.

    Postgres would lose one of two changes to a row. It refuses two clauses of one name, which is
    why each is named for its table.
    """
    parts = ", ".join(f"{clause.name} AS ({clause.sql})" for clause in clauses)
    return query(f"WITH {parts} {result}", *(v for clause in clauses for v in clause.values))


def insert(row: Row) -> Row:
    _, sql, values = inserting(row)
    if serial := row._meta.auto_field:
        [[row.pk]] = query(f"{sql} RETURNING {serial.column}", *values)
    else:
        query(sql, *values)
    return row


def update(row: Model, **changes: object) -> None:
    """Set these fields, and store them."""
    if changes:
        _, sql, values = updating(row, **changes)
        query(sql, *values)


def save(row: Model) -> None:
    """Store every field of a row that exists."""
    fields = (field.attname for field in _written_fields(type(row)) if not field.primary_key)
    update(row, **{name: getattr(row, name) for name in fields})


def inserting(row: Model) -> Clause:
    fields, table = _written_fields(type(row)), row._meta.db_table
    columns = ", ".join(f'"{field.column}"' for field in fields)
    sql = f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return Clause(f"in_{table}", sql, _values(row, fields, new=True))


def updating(row: Model, **changes: object) -> Clause:
    for name, value in changes.items():
        setattr(row, name, value)
    fields: Any = [row._meta.get_field(name) for name in changes]
    table = row._meta.db_table
    settings = ", ".join(f'"{field.column}" = %s' for field in fields)
    values = [*_values(row, fields, new=False), row.pk]
    return Clause(f"in_{table}", f"UPDATE {table} SET {settings} WHERE id = %s", values)


@cache
def _written_fields(model: type[Model]) -> "tuple[Field[Any, Any], ...]":
    """All that Postgres does not fill in itself."""
    return tuple(f for f in model._meta.fields if f.concrete and f is not model._meta.auto_field)


def _values(row: Model, fields: "Sequence[Field[Any, Any]]", *, new: bool) -> list[object]:
    return [field.get_db_prep_save(field.pre_save(row, new), _dialect()) for field in fields]


@cache
def _dialect() -> BaseDatabaseWrapper:
    """It never connects, so clauses can be made on the event loop."""
    return connections.create_connection(DEFAULT_DB_ALIAS)
