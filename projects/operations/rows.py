from typing import TypeVar

from django.db.models import Model, QuerySet

from projects.errors import NotFound

Row = TypeVar("Row", bound=Model)


def get_row(rows: QuerySet[Row], key: object) -> Row:
    row = rows.filter(pk=key).first()
    if row is None:
        raise NotFound(f"There is no such {rows.model._meta.verbose_name}.")
    return row
