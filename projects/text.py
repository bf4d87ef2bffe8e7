"""Making any text safe to store and small enough to show."""

import re

CLIP_MARKER = re.compile(r"\[… [\d,]+ (?:characters|bytes|lines) left out[^\]\n]*…\]")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Replace what Postgres refuses: NUL and lone surrogates."""
    return _UNSTORABLE.sub("\ufffd", text)


def phrase(text: str) -> str:
    """Marks English that a page may show, where `make translations` would not find it by itself."""
    return text


def left_out(count: int, unit: str = "characters", hint: str = "") -> str:
    """The one marker for cut text, so that the file tools can refuse to write it back."""
    return f"[… {count:,} {unit} left out{'; ' + hint if hint else ''} …]"


def clip(text: str, limit: int) -> str:
    """Keep the head and the tail, where commands put the cause and the summary."""
    if len(text) <= limit:
        return text
    head = limit // 3
    return f"{text[:head]}\n{left_out(len(text) - limit)}\n{text[head - limit :]}"


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
