"""Reading settings from the environment, with a message that names any faulty one."""

import math
import os
import re
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from agency import postgres
from agency.home import StartupError
from projects.http.url_parts import url_parts


def number(name: str, default: float, least: float = 0) -> float:
    text = os.environ.get(name) or str(default)
    try:
        if least <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise StartupError(f"{name} must be a number, {least} or more, not {text!r}.")


def web_address(name: str) -> str:
    text = os.environ.get(name, "").strip()
    if text and not url_parts(text):
        raise StartupError(f"{name} must be an address such as https://host or http://host:8000.")
    return text


def site_address() -> str:
    """`AGENCY_URL` as browsers write it in `Origin`, which is compared letter for letter."""
    if not (text := web_address("AGENCY_URL")):
        return ""
    parts = urlsplit(text)
    host = (parts.hostname or "").encode("idna").decode()
    host = f"[{host}]" if ":" in host else host
    extras = parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc
    if extras or not re.fullmatch(r"[a-z\d.-]+|\[[a-f\d.:]+\]", host):
        raise StartupError(
            "AGENCY_URL must be only a host's address, such as https://agency.example.com. "
            "Agency cannot be served under a path."
        )
    is_usual = parts.port in (None, {"http": 80, "https": 443}[parts.scheme])
    return f"{parts.scheme}://{host}" + ("" if is_usual else f":{parts.port}")


def database() -> tuple[dict[str, Any], str]:
    """Django's settings for the database, and why they are unusable, if they are.

    The fault is raised when the database is opened, so that `agency doctor` can test the rest.
    """
    engine = "django.db.backends.postgresql"
    # The parser's own message can quote the password.
    fault = (
        "DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:5432/NAME, with any special "
        "characters percent-encoded. Without it, Agency runs a database of its own."
    )
    try:
        parsed = dj_database_url.parse(postgres.database_url(), conn_health_checks=True)
        if "options" in parsed.get("OPTIONS", {}):  # Agency's own would replace them.
            fault = "DATABASE_URL cannot hold `options`. Set those with ALTER ROLE instead."
        elif parsed["ENGINE"] == engine and parsed["NAME"]:
            return dict(parsed), ""
    except StartupError as error:
        fault = str(error)
    except ValueError:
        pass
    return {"ENGINE": engine, "NAME": "unusable"}, fault
