"""The OpenAPI description, and the page that shows it. Neither needs a token."""

import json
from functools import cache

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator


@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_described(), "application/json")


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "projects/api_docs.html")


@cache
def _described() -> str:
    """Once for each process: it is slow to work out, and anyone may ask."""
    found = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    return json.dumps(found, indent=2, default=str)
