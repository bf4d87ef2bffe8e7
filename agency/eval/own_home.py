"""An evaluation has a home and a database of its own, and takes only an endpoint from the site.

Settings are fixed when a process starts, so the command starts itself again in that home.
"""

import fcntl
import hashlib
import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NoReturn

from django.conf import settings

from agency.home import locked
from agency.model_settings import warn_of_half_endpoint
from agency.programs import bubblewrap, postgres_at_hand
from agency.terminal.command import ready_database
from projects.access import TERMINAL
from projects.errors import Conflict
from projects.secrets import seal
from runs.models import Endpoint
from runs.operations.configured_endpoint import configured_endpoint
from runs.operations.endpoint_fields import LIMITS, PRICES
from runs.operations.endpoints import default_endpoint, find_endpoint

_FROM_SITE = "AGENCY_EVAL_FROM_SITE"
_COPIED = ("provider", "base_url", "model", "own_window", *LIMITS, *PRICES)


def chosen_endpoint(name: str | None) -> Endpoint:
    warn_of_half_endpoint()
    if name is None and (configured := configured_endpoint()):
        return configured
    with ready_database():
        return default_endpoint() if name is None else find_endpoint(TERMINAL, name)


def restart(endpoint: Endpoint | None, *terms: object) -> NoReturn:
    """The same endpoint and `terms` lead to the same home, which is how an evaluation resumes."""
    site, name, fields = settings.AGENCY_HOME, "validation", {}
    if endpoint:
        name = hashlib.sha256(repr([endpoint.place, *terms]).encode()).hexdigest()[:10]
        fields = {field: getattr(endpoint, field) for field in (*_COPIED, "kind", "key")}
    passed = json.dumps({"site": site, "endpoint": fields}, default=str)
    # The programs that the site had to fetch serve here too.
    fetched = [f for f in (bubblewrap().parent, postgres_at_hand()) if f and site in f.parents]
    path = os.pathsep.join([*map(str, fetched), os.environ.get("PATH", os.defpath)])
    own = {"AGENCY_HOME": str(site / "evals" / name), "DATABASE_URL": "", "PATH": path}
    program = [sys.executable, "-P", "-c", "from agency.cli import main; main()", *sys.argv[1:]]
    os.execve(sys.executable, program, {**os.environ, **own, _FROM_SITE: passed})


def from_site() -> tuple[Path, dict[str, Any]] | None:
    """After the restart: the site's home, and the endpoint's fields. Before it, None."""
    passed = json.loads(os.environ.pop(_FROM_SITE, "null"))
    return (Path(passed["site"]), passed["endpoint"]) if passed else None


@contextmanager
def own_database() -> Iterator[None]:
    """This process is the only one that carries the runs here, so it needs no queue."""
    with ExitStack() as stack:
        try:
            stack.enter_context(
                locked(settings.AGENCY_HOME / "eval", fcntl.LOCK_EX | fcntl.LOCK_NB)
            )
        except BlockingIOError:
            raise Conflict("This evaluation is already running in another process.") from None
        stack.enter_context(ready_database())
        yield


@contextmanager
def lent_endpoint(fields: dict[str, Any]) -> Iterator[Endpoint]:
    """Its key is kept only for this block. What an earlier test found out about it stays."""
    endpoint = Endpoint.objects.first() or Endpoint(name="evaluated", is_default=True)
    learnt = {"kind": endpoint.kind, "window": endpoint.window}
    for name in (*_COPIED, "kind"):
        setattr(endpoint, name, fields[name] or learnt.get(name, fields[name]))
    endpoint.sealed_key = seal(fields["key"])
    endpoint.save()
    endpoint.refresh_from_db()
    try:
        yield endpoint
    finally:
        Endpoint.objects.update(sealed_key="")
