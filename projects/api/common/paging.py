"""Lists as `{results, next}`. A cursor is the last key seen, so new rows shift no page."""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from projects.http.responses import absolute
from projects.workspace.diff import read_ahead

MAX_WAIT = 300


class Pages(BasePagination):
    """Pages of rows, by the one unique whole number that the queryset is ordered by."""

    SIZE, MAX_SIZE = 100, 1000
    cursor = "cursor"
    cursor_schema: dict[str, Any] = {"type": "integer", "minimum": 0}
    cursor_help = "Where the page starts. Follow `next` instead of setting it."

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        (order,) = map(str, queryset.query.order_by)
        key, beyond = (order[1:], "lt") if order.startswith("-") else (order, "gt")
        if (last := whole_number(request.query_params, self.cursor, min_value=0)) is not None:
            queryset = queryset.filter(**{f"{key}__{beyond}": last})
        return self._cut(queryset, request, lambda row: getattr(row, key))

    def _size(self, request: Request) -> int:
        asked = whole_number(request.query_params, "limit", min_value=1, max_value=self.MAX_SIZE)
        return asked or self.SIZE

    def _cut(self, items: Any, request: Request, key: Callable[[Any], str]) -> list[Any]:
        size = self._size(request)
        page = list(items[: size + 1])
        self.next = None
        if len(page) > size:
            here = absolute(request, request.get_full_path())
            self.next = replace_query_param(here, self.cursor, key(page[size - 1]))
        return page[:size]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.next})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        properties = {"results": schema, "next": link}
        return {"type": "object", "required": list(properties), "properties": properties}

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        size = {"type": "integer", "minimum": 1, "maximum": self.MAX_SIZE, "default": self.SIZE}
        parameters = [
            (self.cursor, self.cursor_help, self.cursor_schema),
            ("limit", "The most results on a page.", size),
        ]
        return [
            {"name": name, "in": "query", "description": about, "schema": schema}
            for name, about, schema in parameters
        ]


class EventPages(Pages):
    cursor = "after"
    cursor_help = "Only events with a higher number."


class PathPages(Pages):
    """Pages of anything that has a `path`, in that order."""

    cursor_schema = {"type": "string"}

    def paginate_queryset(
        self, queryset: Iterable[Any], request: Request, view: Any = None
    ) -> list[Any]:
        last = request.query_params.get(self.cursor, "")
        later = islice((item for item in queryset if item.path > last), self._size(request) + 1)
        return self._cut(list(later), request, lambda item: item.path)


class DiffPages(PathPages):
    def paginate_queryset(
        self, queryset: Iterable[Any], request: Request, view: Any = None
    ) -> list[Any]:
        if page := super().paginate_queryset(queryset, request, view):
            read_ahead(page[0].store, page)
        return page


def whole_number(query: Mapping[str, Any], name: str, **limits: Any) -> int | None:
    if name not in query:
        return None
    try:
        number: int = serializers.IntegerField(**limits).run_validation(query[name])
    except serializers.ValidationError as error:
        raise serializers.ValidationError({name: error.detail}) from None
    return number


def seconds_to_wait(query: Mapping[str, Any]) -> int:
    return whole_number(query, "wait", min_value=0, max_value=MAX_WAIT) or 0


def wait_parameter(until: str) -> OpenApiParameter:
    seconds = {"type": "integer", "minimum": 0, "maximum": MAX_WAIT}
    return OpenApiParameter("wait", seconds, description=f"The most seconds to wait until {until}.")
