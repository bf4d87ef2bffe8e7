"""Finding a quotation in a source, whatever was done to its spacing, case and punctuation marks."""

import unicodedata
from functools import cache

_ALIKE = str.maketrans(
    "“”„«»「」『』‘’‚`–—−‐‑。、", "'''''''''''''-----.,", "*_\u00ad\u200b\ufeff\\"
)
_SHORTEST = 4


def find_quote(text: str, quote: str) -> tuple[int, int] | None:
    """Where in `text` the quotation starts and ends."""
    wanted = _folded(quote).strip("'.")
    if len(wanted) < _SHORTEST:
        return None
    folded, start = _folded(text), -1
    while (start := folded.find(wanted, start + 1)) >= 0:
        first, last = _unfolded(text, start), _unfolded(text, start + len(wanted) - 1) + 1
        # "5 million" is not a quotation from "15 million" or "1.5 million".
        if not _splits_number(text, first) and not _splits_number(text, last):
            return first, last
    return None


def _splits_number(text: str, at: int) -> bool:
    before, after = text[max(at - 2, 0) : at], text[at : at + 2]
    joined = before[-1:].isdigit() and after[:1].isdigit()
    mark_before = before[:1].isdigit() and before[1:] in (".", ",") and after[:1].isdigit()
    mark_after = before[-1:].isdigit() and after[:1] in (".", ",") and after[1:].isdigit()
    return joined or mark_before or mark_after


def _folded(text: str) -> str:
    return "".join(map(_letter, text))


def _unfolded(text: str, position: int) -> int:
    for index, letter in enumerate(text):
        position -= len(_letter(letter))
        if position < 0:
            return index
    return len(text)


@cache
def _letter(letter: str) -> str:
    plain = unicodedata.normalize("NFKD", letter).casefold().replace('"', "'")
    return "".join(plain.translate(_ALIKE).split())
