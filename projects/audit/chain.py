"""Following a chain of hashes, whether its events come from the database or from an export."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from projects.audit.canonical import digest, link
from projects.errors import Refusal

LENGTH = "trail_length"  # On each line of an export, so that one that was cut short shows it.
_LONGEST_LINE = 64 * 1024 * 1024


class Broken(Exception):
    def __init__(self, number: int | None, problem: str) -> None:
        super().__init__(problem)
        self.number = number


@dataclass
class Verification:
    events: int = 0  # How many are sound, from the first on.
    hash: str = ""  # That of the last of these.
    noted_at: int | None = None  # The event that has the noted hash.
    problem: str = ""
    broken_at: int | None = None

    @property
    def intact(self) -> bool:
        return not self.problem

    def __str__(self) -> str:
        noted = f" Event {self.noted_at} has the noted hash." if self.noted_at else ""
        return self.problem or f"Intact: {self.events:,} event(s).{noted}"


class Chain:
    """Takes a trail's events in order, and keeps only the last hash. It raises `Broken`."""

    def __init__(self, noted: str = "") -> None:
        self.noted, self.verification = checked_hash(noted), Verification()

    def check(self, event: dict[str, Any]) -> None:
        body, number = dict(event), self.verification.events + 1
        found, time, given = (body.pop(name, None) for name in ("number", "created_at", "hash"))
        if found != number:
            raise Broken(number, f"Event {number} is missing.")
        if link(self.verification.hash, number, str(time), digest(body)) != given:
            doubt = f", or event {number - 1} was rewritten along with its hash"
            raise Broken(number, f"Event {number} was altered{doubt if number > 1 else ''}.")

    def accept(self, event: dict[str, Any]) -> None:
        self.verification.events += 1
        self.verification.hash = event["hash"]
        if event["hash"] == self.noted:
            self.verification.noted_at = self.verification.events

    def check_end(self, length: int) -> None:
        after = self.verification.events + 1
        if length >= after:
            raise Broken(after, f"Event {after} is missing. The trail had {length:,} event(s).")
        if length < self.verification.events:
            raise Broken(length + 1, f"Event {length + 1} lies beyond the trail's recorded end.")
        if self.noted and not self.verification.noted_at:
            raise Broken(
                None,
                "No event has the noted hash. The trail was rewritten or cut short, "
                "or the hash is another trail's.",
            )

    def ended_by(self, broken: Broken) -> Verification:
        self.verification.problem, self.verification.broken_at = str(broken), broken.number
        return self.verification


def checked_hash(text: str) -> str:
    text = text.strip().lower()
    if not re.fullmatch("([0-9a-f]{64})?", text):
        raise Refusal("A hash is 64 hexadecimal digits.")
    return text


def verify_export(file: IO[bytes], noted: str = "") -> Verification:
    """Check a whole trail in JSON Lines. It needs no database."""
    chain, length = Chain(noted), 1  # No whole trail is empty.
    try:
        for event in _events(file):
            length = event.pop(LENGTH)
            chain.check(event)
            chain.accept(event)
        chain.check_end(length)
    except Broken as broken:
        return chain.ended_by(broken)
    return chain.verification


def _events(file: IO[bytes]) -> Iterator[dict[str, Any]]:
    lines = filter(bytes.strip, iter(partial(file.readline, _LONGEST_LINE), b""))
    for number, line in enumerate(lines, 1):
        try:
            event = json.loads(line, object_pairs_hook=_unambiguous)
        except (ValueError, RecursionError):
            event = None
        if not isinstance(event, dict) or not isinstance(event.get(LENGTH), int):
            hint = " Only an export in JSON Lines can be verified." if number == 1 else ""
            raise Broken(number, f"Event {number} cannot be read.{hint}")
        yield event


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a key that comes twice, a person would read the first and we would hash the last."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError
    return found
