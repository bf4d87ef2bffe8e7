"""Copied into a file under the Wrong control, and run there: standard library only.

A result keeps its type and shape, so that a check of those alone passes. Every part of it is
altered, so that a check of any one part fails.
"""

from __future__ import annotations

import copy
import datetime
import enum
import functools
import inspect
import math
import sys
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from pathlib import PurePath
from typing import Any

_DEEPEST = 8
# No digit becomes 0, so a numeral stays a numeral.
_WRAP = {"z": "a", "Z": "A", "9": "1"}


def result(value: Any) -> Any:
    """Alters only the outermost call's result, since two flips would cancel out."""
    caller = sys._getframe(1)
    frame = caller.f_back
    while frame is not None:
        if frame.f_code is caller.f_code:
            return value
        frame = frame.f_back
    return alter(value, ())


def alter(value: Any, within: tuple[int, ...]) -> Any:
    # None stays: a check that only tells a result from no result has not looked at the result.
    if value is None or value is NotImplemented or id(value) in within or len(within) > _DEEPEST:
        return value
    try:
        return _altered(value, (*within, id(value)))
    except Exception:
        return None


def _altered(value: Any, within: tuple[int, ...]) -> Any:
    def part(item: Any) -> Any:
        return alter(item, within)

    kind = type(value)
    if isinstance(value, bool):
        return not value
    if isinstance(value, enum.Enum):
        return next(member for member in kind if member is not value)
    if isinstance(value, complex) or hasattr(kind, "__float__"):
        return _number(value)
    if isinstance(value, str):
        return kind(_text(value))
    if isinstance(value, (bytes, bytearray)):
        return kind(_text(value.decode("latin-1")).encode("latin-1"))
    if isinstance(value, PurePath):  # Its insides differ with each version of Python.
        return kind(_text(str(value)))
    if isinstance(value, (datetime.date, datetime.timedelta)):
        return value + datetime.timedelta(days=1, hours=1, minutes=1, seconds=1)
    if isinstance(value, dict):
        changed = copy.copy(value)
        for key, item in value.items() or [("wrong", 0)]:
            changed[key] = part(item)
        return changed
    if isinstance(value, (list, tuple, deque, set, frozenset)):
        items = [part(item) for item in value] or [1]
        changed = getattr(kind, "_make", kind)(items)
        is_same_set = isinstance(value, (set, frozenset)) and changed == value
        return kind(items[1:]) if is_same_set else changed
    if isinstance(value, range):
        return range(value.start + 1, value.stop + 2, value.step)
    if isinstance(value, Iterator):
        return (part(item) for item in value)
    if inspect.iscoroutine(value):
        return _awaited(value)
    if inspect.isroutine(value):
        return _function(value)
    return _object(value, part)


def _number(value: Any) -> Any:
    if isinstance(value, float):
        if not math.isfinite(value):
            return 1.0
        if abs(value) > 1000:  # One more would be within a check's tolerance.
            return value * 2
    return value + 1 or value + 2


def _text(value: str) -> str:
    changed = "".join(
        _WRAP.get(letter, chr(ord(letter) + 1)) if letter.isalnum() else letter for letter in value
    )
    return changed if changed != value else value + "x"


async def _awaited(value: Awaitable[Any]) -> Any:
    return alter(await value, ())


def _function(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def wrong(*args: Any, **kwargs: Any) -> Any:
        value = function(*args, **kwargs)
        if value is None:
            raise TypeError("a function with no result can be wrong only by failing")
        return alter(value, ())

    return wrong


def _object(value: Any, part: Callable[[Any], Any]) -> Any:
    """A copy with each attribute altered, or None if there is none to alter."""
    slots = [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ())]
    names = [
        name
        for name in [*getattr(value, "__dict__", ()), *slots]
        if not name.startswith("__") and hasattr(value, name)
    ]
    changed = copy.copy(value)
    if changed is value or not names:
        return None
    for name in names:
        object.__setattr__(changed, name, part(getattr(value, name)))
    return changed
