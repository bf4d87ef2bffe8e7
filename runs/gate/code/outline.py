"""What the gate knows of a source file, whatever its language."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

Node = TypeVar("Node")


@dataclass(frozen=True)
class Edit:
    """Text to put at a byte offset, in place of the next `removes` bytes."""

    at: int
    text: str
    removes: int = 0


@dataclass(frozen=True)
class Control:
    """One way to break a file."""

    edits: tuple[Edit, ...]
    comment: bytes = b""  # Starts the comments that keep each edited line whole, for a grep.
    footer: str = ""


@dataclass(frozen=True)
class Function:
    name: str
    line: int
    fingerprint: str
    hollow: Control
    wrong: Control | None


class Weight(IntEnum):
    """How much a top-level statement does."""

    LAUNCH = 1  # Only starts the main function.
    PLAIN = 2  # Calls or assigns, in a straight line.
    LOGIC = 3  # Loops, branches or calculates.


@dataclass(frozen=True)
class Statement:
    """A top-level statement that is not an import, a definition, a constant or set-up."""

    fingerprint: str
    weight: Weight
    acts: bool = True  # False if it only gives a name to a value.


@dataclass(frozen=True)
class Outline:
    functions: Sequence[Function] = ()
    statements: Sequence[Statement] = ()
    on_page: bool = False
    emptied: Control = Control(())


def fingerprint(tokens: Iterable[str | bytes]) -> str:
    return hashlib.sha256(ascii(list(tokens)).encode()).hexdigest()


def junk(path: str, offset: int) -> str:
    """A string literal of one function's own. It has no digits, which an `expect` might match."""
    letters = str.maketrans("0123456789abcdef", "ghjkmnpqrstvwxyz")
    return f'"junk{fingerprint([path, str(offset)])[:12].translate(letters)}"'


def emptied(data: bytes) -> Control:
    """The `#!` line stays: without it the program could not be started at all."""
    kept = len(data.partition(b"\n")[0]) + 1 if data.startswith(b"#!") else 0
    return Control((Edit(kept, "", len(data)),))


def walk(root: Node, children: Callable[[Node], Iterable[Node]]) -> Iterator[Node]:
    """Source order, without recursion: a long chain of operators makes a deep tree."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(list(children(node))))
