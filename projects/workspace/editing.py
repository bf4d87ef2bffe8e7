"""A file as text to edit, and that text as the file again."""

import codecs
import re
from collections import Counter
from difflib import SequenceMatcher

MOST_EDITED = 500_000  # Bytes.
_END = re.compile(r"(\r\n|\r|\n)")


def editable_text(data: bytes) -> str | None:
    """None for what a text field would damage."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return None
    return None if "\0" in text or len(data) > MOST_EDITED else _END.sub("\n", text)


def written_like(old: bytes, text: str) -> bytes:
    """A browser loses the BOM and the line ends. Lines that stay get their own back."""
    before = _END.split(old.decode("utf-8-sig", "replace"))
    old_ends, lines = before[1::2], _END.split(text)[::2]
    kinds = Counter(old_ends)
    ends = [max(kinds, key=kinds.__getitem__, default="\n")] * (len(lines) - 1)
    if len(kinds) > 1:
        for at, to, size in SequenceMatcher(None, before[:-1:2], lines[:-1]).get_matching_blocks():
            ends[to : to + size] = old_ends[at : at + size]
    body = "".join(line + end for line, end in zip(lines, [*ends, ""], strict=True))
    return body.encode("utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8")
