"""Narrowing a list by its query. A field's `source`, or else its name, is the ORM's lookup."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.http import QueryDict
from rest_framework import serializers

from projects.api.common.shapes import Fields


class AnyOf(serializers.ListField):
    def __init__(self, choices: Sequence[str]) -> None:
        super().__init__(child=serializers.ChoiceField(choices), help_text="Repeat it for several.")


class Filters(serializers.Serializer[Any]):
    def get_fields(self) -> Fields:
        fields = super().get_fields()
        for field in fields.values():
            field.required = False
        return fields

    @classmethod
    def narrow(cls, rows: QuerySet[Any], query: QueryDict) -> QuerySet[Any]:
        given = cls(data=query, partial=True)
        given.is_valid(raise_exception=True)
        for lookup, value in given.validated_data.items():
            rows = rows.filter(**{f"{lookup}__in" if isinstance(value, list) else lookup: value})
        return rows


class ByRun(Filters):
    run = serializers.UUIDField(source="run_id", help_text="Only what this run made.")
