"""The one form that every failure takes: `{"error": {"code", "message", "fields"?}}`."""

import logging
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import TooManyFieldsSent
from django.db import OperationalError
from django.http import HttpRequest, JsonResponse
from django.urls import is_valid_path
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions
from rest_framework.response import Response

from projects.errors import NotFound, Refusal, Throttled
from projects.text import shorten, storable

CHALLENGE = 'Bearer realm="agency"'
log = logging.getLogger(__name__)


def error_body(code: str, message: str, **more: object) -> dict[str, Any]:
    return {"error": {"code": code, "message": storable(message), **more}}


def handle_error(error: Exception, context: dict[str, Any]) -> Response:
    match error:
        case Throttled():
            headers = {"Retry-After": str(error.seconds)}
            return Response(error_body(error.code, str(error)), error.status, headers=headers)
        case Refusal():
            return Response(error_body(error.code, str(error)), error.status)
        case exceptions.ValidationError():
            return Response(_invalid(error.detail), 400)
        case exceptions.AuthenticationFailed():
            headers = {"WWW-Authenticate": CHALLENGE}
            return Response(error_body("unauthenticated", str(error)), 401, headers=headers)
        case exceptions.APIException():
            return Response(error_body(error.default_code, str(error)), error.status_code)
        case TooManyFieldsSent():
            return Response(error_body(Refusal.code, "The query has too many parameters."), 400)
        case OperationalError():
            log.warning("An API request lost the database (%s).", type(error).__name__)
            return Response(error_body("unavailable", "The database is away. Try again."), 503)
    log.error("%s failed.", type(context["view"]).__name__, exc_info=error)
    return Response(error_body("server_error", "The server failed. Its log has the cause."), 500)


@csrf_exempt
def unknown_address(request: HttpRequest) -> JsonResponse:
    # Not a redirect, which most clients would follow without the body of their POST.
    slashed = is_valid_path(f"{request.path_info}/")
    if slashed and slashed.func is not unknown_address and not request.path.endswith("/"):
        hint = "End it with a slash."
    else:
        hint = "/api/v1/schema/ lists them all."
    body = error_body(NotFound.code, f"The API has no such address. {hint}")
    return JsonResponse(body, status=NotFound.status)


def _invalid(detail: Any) -> dict[str, Any]:
    fields: dict[str, list[str]] = {}
    for name, problem in _problems(detail):
        fields.setdefault(storable(shorten(name, 100)), []).append(storable(problem))
    message = " ".join(f"{name}: {' '.join(problems)}" for name, problems in fields.items())
    return error_body(Refusal.code, shorten(message, 1000), fields=fields)


def _problems(detail: Any, *place: str) -> Iterator[tuple[str, str]]:
    """DRF's nested messages, each with a dotted name such as `checks.0.command`."""
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _problems(inner, *place, str(name))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _problems(inner, *place)
    else:
        yield ".".join(place), str(detail)
