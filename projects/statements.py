"""Prepared statements, for the writes that every step of a run makes.

Django builds a query's text, and Postgres plans it, anew each time, which costs several times as
much as running it. Everything that is not this frequent uses the ORM.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model
from psycopg.pq import Format

Row = TypeVar("Row", bound=Model)


def query(sql: str, *values: object) -> list[Any]:
    """Django's own cursor puts the values into the text, which rules preparing out."""
    database: Any = connections[DEFAULT_DB_ALIAS]
    database.ensure_connection()
    with database.wrap_database_errors, psycopg.Cursor(database.connection) as cursor:
        cursor.format = Format.BINARY  # Django leaves JSON unparsed in the other.
        wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
        wrap(cursor).execute(sql, values)
        return cursor.fetchall() if cursor.rownumber is not None else []


def insert(row: Row) -> Row:
    serial = row._meta.auto_field
    fields = tuple(field for field in _fields(type(row)) if field is not serial)
    marks = ", ".join(["%s"] * len(fields))
    sql = f"INSERT INTO {row._meta.db_table} ({_columns(fields)}) VALUES ({marks})"
    if serial:
        [[row.pk]] = query(f"{sql} RETURNING {serial.column}", *_values(row, fields, new=True))
    else:
        query(sql, *_values(row, fields, new=True))
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def update(row: Model, **changes: object) -> None:
    """Set these fields, and store them."""
    for name, value in changes.items():
        setattr(row, name, value)
    _store(row, _fields(type(row), *changes))


def save(row: Model) -> None:
    """Store every field of a row that exists."""
    _store(row, [field for field in _fields(type(row)) if not field.primary_key])


def _store(row: Model, fields: "Sequence[Field[Any, Any]]") -> None:
    settings = ", ".join(f'"{field.column}" = %s' for field in fields)
    sql = f"UPDATE {row._meta.db_table} SET {settings} WHERE id = %s"
    query(sql, *_values(row, fields, new=False), row.pk)


@cache
def _fields(model: type[Model], *names: str) -> "tuple[Field[Any, Any], ...]":
    """Those named, or else all."""
    fields: Any = map(model._meta.get_field, names) if names else model._meta.fields
    return tuple(field for field in fields if field.concrete)


def _columns(fields: "Sequence[Field[Any, Any]]") -> str:
    return ", ".join(f'"{field.column}"' for field in fields)


def _values(row: Model, fields: "Sequence[Field[Any, Any]]", *, new: bool) -> list[object]:
    database = connections[DEFAULT_DB_ALIAS]
    return [field.get_db_prep_save(field.pre_save(row, new), database) for field in fields]
