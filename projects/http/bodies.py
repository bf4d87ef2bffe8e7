"""Reading a JSON object that a person or their program sent."""

import json
from typing import Any

from projects.errors import Refusal

MAX_DEPTH = 64
_TOO_DEEP = f"The body is nested more than {MAX_DEPTH} levels deep."


class BadJSON(Refusal):
    code = "bad_json"


def parse_object(text: bytes, name: str = "body") -> dict[str, Any]:
    try:
        data = json.loads(text.strip() or b"{}", object_pairs_hook=_each_once)
    except ValueError as error:
        raise BadJSON(f"The {name} is not JSON: {error}.") from None
    except RecursionError:
        raise BadJSON(_TOO_DEEP) from None
    if not isinstance(data, dict):
        raise BadJSON(f"The {name} must be a JSON object.")
    _check_depth(data)
    return data


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = {}
    for name, value in pairs:
        if name in found:  # The later one would silently replace the earlier.
            raise BadJSON(f"The body gives {name[:100]!r} twice.")
        found[name] = value
    return found


def _check_depth(data: Any) -> None:
    """What the parser just manages would overflow the stack in whatever reads it next."""
    level = [data]
    for _ in range(MAX_DEPTH):
        inner = (item.values() if isinstance(item, dict) else item for item in level)
        level = [each for items in inner for each in items if isinstance(each, dict | list)]
        if not level:
            return
    raise BadJSON(_TOO_DEEP)
