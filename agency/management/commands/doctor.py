import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Q

from agency import startup
from agency.home import StartupError
from agency.model_settings import endpoint_gap
from agency.services import workshop
from agency.terminal.command import AgencyCommand
from agency.terminal.screen import out
from projects.errors import Refusal
from runs.jobs.recovery import live_workers
from runs.llm.exchange import ModelError
from runs.llm.probe import test_endpoint
from runs.models import Endpoint
from runs.operations.configured_endpoint import configured_endpoint
from runs.operations.endpoints import HOW_TO_SET_UP, roles_by_endpoint

_CURES = {
    ("HTTP 401", "HTTP 403"): "Check OPENAI_API_KEY.",
    ("HTTP 404",): "Check AGENCY_MODEL, and OPENAI_BASE_URL, which usually ends in /v1.",
    ("HTTP 402", "HTTP 429"): "Check the account's credit and rate limits.",
    ("HTTP 5",): "The fault is at the provider. Try again later.",
    ("HTTP 4", "It answered"): "Check that AGENCY_MODEL names a chat model that can call tools.",
    ("",): "Check OPENAI_BASE_URL, and that the server there is running.",
}


class Command(AgencyCommand):
    help = "Test the database, the sandbox and each model in use, and say how to mend each."

    def handle(self, **options: Any) -> None:
        stored: list[Endpoint] = []
        passed = [_test("Database", partial(_database, stored)), _test("Sandbox", _sandbox)]
        own = configured_endpoint()
        if own or endpoint_gap() or not stored:
            passed.append(_test("Model", partial(_own_model, own)))
        for endpoint in stored:
            if not own or (own.place, own.key) != (endpoint.place, endpoint.key):
                passed.append(_test("Site model", partial(_model, endpoint)))
        sys.exit(0 if all(passed) else 1)


def _test(part: str, test: Callable[[], str]) -> bool:
    try:
        out.entry(part, f"ok: {test()}", "good")
    except Exception as error:  # Whatever it is, the other parts are still tested.
        foreseen = isinstance(error, StartupError | Refusal)
        out.entry(part, f"FAILED: {error if foreseen else repr(error)}", "bad")
        return False
    return True


def _database(stored: list[Endpoint]) -> str:
    with startup.database():
        startup.prepare_database()
        in_use = Q(is_default=True) | Q(is_lighter=True) | Q(name__in=list(roles_by_endpoint()))
        stored += Endpoint.usable().filter(in_use).order_by("-is_default", "id")
        workers = live_workers().count()
        version = connection.connection.info.server_version // 10_000
    return f"Postgres {version}, {workers} live worker(s). Data folder: {settings.AGENCY_HOME}"


def _sandbox() -> str:
    with workshop() as (sandbox, _):
        return f"it runs {sandbox.slots} command(s) at a time."


def _own_model(endpoint: Endpoint | None) -> str:
    if endpoint is None:
        raise StartupError(endpoint_gap() or HOW_TO_SET_UP)
    return _model(endpoint)


def _model(endpoint: Endpoint) -> str:
    name = f"{endpoint.model} at {endpoint.base_url}"
    try:
        return f"{name}. {test_endpoint(endpoint).sentence}"
    except ModelError as error:
        cure = next(cure for starts, cure in _CURES.items() if error.message.startswith(starts))
        if not endpoint.from_environment:
            cure = f"Mend the endpoint {endpoint.name!r} at /endpoints/, or with `agency endpoint`."
        raise StartupError(f"{name}: {error.message}\n{cure}") from None
