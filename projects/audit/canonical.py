"""The exact bytes that are hashed. docs/audit.md specifies them, so they must never change."""

import hashlib
import json
from datetime import UTC, datetime
from decimal import Decimal
from uuid import UUID

# What an event says. Its number and time come from Postgres, and join in `link`.
BODY = ("kind", "actor", "actor_type", "token", "door", "run_id", "data", "covers")


def digest(value: object) -> str:
    """The same before and after jsonb, which reorders keys and respells numbers."""
    return _sha256(_write_sorted(_read(_write(value))))


def link(previous: str, number: int, time: str, body: str) -> str:
    """An event's hash. `projects.events` works out the same in SQL."""
    return _sha256(f"{previous} {number} {time} {body}")


def stamp(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _number(text: str) -> int | float:
    """jsonb gives 1e+23 back as a whole number, and -0.0 without its sign."""
    number = float(text)
    return int(Decimal(text)) if number.is_integer() else number


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return stamp(value)
    if isinstance(value, UUID):
        return str(value)
    raise TypeError(f"A {type(value).__name__} has no canonical form.")


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


# Made once: with options, `json.dumps` and `json.loads` make theirs anew for each call.
_write = json.JSONEncoder(default=_text).encode
_read = json.JSONDecoder(parse_float=_number).decode
_write_sorted = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode
