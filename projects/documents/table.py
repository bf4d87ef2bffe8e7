"""Splitting CSV into cells, whichever sign separates them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import islice


def separated(text: str) -> tuple[str, str]:
    """The text without any line that declares its separator, and the separator."""
    if declared := re.match(r"sep=([^\r\n\"])\r?\n", text):
        text, separator = text[declared.end() :], declared[1]
    elif re.fullmatch(r"[^,\t\r\n]*(?:[\r\n]+-?[0-9]+(?:,[0-9]+)?)+\s*", text):
        separator = ";"  # One column of numbers, whose commas are their own.
    else:
        # csv.Sniffer is misled by title rows and decimal commas. A tie goes to the rarer sign.
        separator = max("\t;,|", key=lambda sign: _even_rows(text, sign))
        separator = separator if _even_rows(text, separator) else ","
    return text, separator


def read_rows(text: str, separator: str, *, strict: bool = True) -> Iterator[list[str]]:
    return csv.reader(StringIO(text, newline=""), delimiter=separator, strict=strict)


def _even_rows(text: str, separator: str) -> int:
    """How many of the first rows this separator splits into one same number of fields."""
    sample = read_rows(text[:100_000], separator, strict=False)
    widths = [len(row) for row in islice(filter(None, sample), 200)]
    even = max(Counter(width for width in widths if width > 1).values(), default=0)
    # A sign in one line of several is punctuation.
    return even if even > 1 or len(widths) <= 2 else 0
