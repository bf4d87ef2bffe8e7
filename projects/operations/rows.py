"""Finding a row by its id, or refusing."""

from typing import TypeVar

from django.db.models import Model, QuerySet

from projects.errors import NotFound

Row = TypeVar("Row", bound=Model)


def get_row(rows: QuerySet[Row], key: object) -> Row:
    row = rows.filter(pk=key).first()
    if row is None:
        raise missing(rows.model)
    return row


def missing(model: type[Model]) -> NotFound:
    return NotFound(f"There is no such {model._meta.verbose_name}.")
