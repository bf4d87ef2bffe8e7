"""Reads that are made all the time: written with the ORM, and compiled once.

Django takes several times as long to build a query's text as Postgres takes to run it.
"""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS
from django.db.models import Expression, QuerySet
from django.db.models import query as orm

from projects.sql.statements import query

P = ParamSpec("P")
Row = TypeVar("Row")


def prepared(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Turns a function that builds a query set into one that returns its rows.

    Keyword arguments are plain values, which `build` may only hand to a filter. Positional ones
    may shape the query, which is compiled anew for each. Whatever else `build` uses, such as the
    time, is fixed at its first call. Rows are models, or `values_list` tuples.
    """

    @lru_cache(maxsize=500)
    def compiled(
        shape: tuple[Any, ...], names: tuple[str, ...], nulls: tuple[str, ...]
    ) -> _Statement:
        # The ORM must see a None to write IS NULL, since nothing is equal to NULL.
        blanks = {name: None if name in nulls else _Blank(name) for name in names}
        untyped: Callable[..., QuerySet[Any, Row]] = build
        return _Statement(untyped(*shape, **blanks))

    @wraps(build)
    def read(*shape: P.args, **values: P.kwargs) -> list[Row]:
        nulls = tuple(name for name, value in values.items() if value is None)
        try:
            statement = compiled(shape, tuple(values), nulls)
        except EmptyResultSet:
            return []
        return statement.rows(values)

    return read


class _Blank(Expression):
    """Keeps a value's place among the compiled query's parameters."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class _Statement:
    def __init__(self, rows: Any) -> None:
        compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.values = compiler.as_sql()
        self.model = rows.model if rows._iterable_class is orm.ModelIterable else None
        if not self.model:
            assert rows._iterable_class is orm.ValuesListIterable, "other rows come as tuples too"
        else:
            assert not rows.query.annotation_select, "a model would not get its annotations"
            about, columns = compiler.klass_info, compiler.select
            self.names = [columns[index][0].target.attname for index in about["select_fields"]]
            populators: Any = orm.get_related_populators
            self.related = populators(about, columns, DEFAULT_DB_ALIAS)

    def rows(self, given: dict[str, Any]) -> list[Any]:
        values = (given[each.name] if isinstance(each, _Blank) else each for each in self.values)
        rows = query(self.sql, *values)
        return list(map(self._instance, rows)) if self.model else rows

    def _instance(self, row: tuple[Any, ...]) -> Any:
        assert self.model
        instance = self.model.from_db(DEFAULT_DB_ALIAS, self.names, row[: len(self.names)])
        for related in self.related:
            related.populate(row, instance)
        return instance
