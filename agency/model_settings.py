"""The model that a process's settings name."""

import sys

from django.conf import settings
from django.db import connection

from runs.operations.configured_endpoint import endpoint_from_environment
from runs.operations.endpoints import default_endpoint


def endpoint_gap() -> str:
    """What is missing, if the settings name only half of an endpoint."""
    access = [name for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL") if getattr(settings, name)]
    if access and not settings.AGENCY_MODEL:
        return f"{access[0]} is set but not used, because AGENCY_MODEL does not name a model."
    if settings.AGENCY_MODEL and not access:
        return "AGENCY_MODEL is set but not used: it needs OPENAI_API_KEY or OPENAI_BASE_URL too."
    return ""


def warn_of_half_endpoint() -> None:
    """Not a refusal: many shells hold a key that is meant for other programs."""
    if gap := endpoint_gap():
        print(gap, file=sys.stderr, flush=True)


def adopt_endpoint() -> None:
    """The endpoint in a server's or a worker's settings is the default, unless one was chosen."""
    warn_of_half_endpoint()
    endpoint = endpoint_from_environment(for_site=True)
    if endpoint and not endpoint.is_default:
        print(
            f"The default endpoint stays {default_endpoint().name!r}, which an administrator "
            f"chose. The one in the settings is stored as {endpoint.name!r}: see /endpoints/.",
            file=sys.stderr,
            flush=True,
        )
    connection.close()
