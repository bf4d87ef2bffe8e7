"""Standard input: whether a person is at it, and reading it in place of an argument."""

import os
import sys

from projects.errors import Refusal


def at_terminal() -> bool:
    return os.isatty(0) and os.isatty(2)


def text_or_input(argument: str) -> str:
    """`-` stands for standard input."""
    if argument != "-":
        return argument
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig") if sys.stdin else ""
    except UnicodeDecodeError:
        raise Refusal("Standard input is not UTF-8 text.") from None
