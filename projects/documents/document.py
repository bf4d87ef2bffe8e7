"""What every reader returns."""

from dataclasses import dataclass

from projects.documents import limits
from projects.text import left_out, storable


@dataclass(frozen=True)
class Document:
    text: str
    note: str = ""  # Any trouble, and what was left out. Empty when all was read.
    readable: bool = True
    title: str = ""  # Where the format has one.


def unreadable(note: str) -> Document:
    return Document("", storable(note), readable=False)


def document(text: str, *notes: str) -> Document:
    """Text that can be stored, cut to the limit, with its notes as one."""
    if (over := len(text) - limits.CHARACTERS) > 0:
        text = f"{text[: limits.CHARACTERS]}\n{left_out(over)}"
        notes += (f"Only the first {limits.CHARACTERS:,} characters were read.",)
    text = storable(text)
    if lost := text.count("\ufffd"):
        notes += (f"Characters that could not be read are shown as \ufffd ({lost:,} in all).",)
    note = storable(" ".join(filter(None, notes)))
    return Document(text, note) if text.strip() else unreadable(note or "It holds no text.")


def listing(names: list[str], most: int = 12) -> str:
    """As in "3, 4 and 9"."""
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
