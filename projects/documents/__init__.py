"""Reading people's files as text, and saying what could not be read."""

from pathlib import PurePosixPath

from projects.documents import limits
from projects.documents.document import Document, unreadable
from projects.documents.isolation import isolated
from projects.documents.plain import read_text

__all__ = ["Document", "is_document", "read_document", "reader_for"]

# The old formats are here so that their readers can say how to mend them.
_READERS = {
    ".pdf": "projects.documents.pdf:read",
    ".docx": "projects.documents.word:read",
    ".doc": "projects.documents.word:read",
    ".xlsx": "projects.documents.excel:read",
    ".xlsm": "projects.documents.excel:read",
    ".xls": "projects.documents.excel:read",
}


def is_document(path: str) -> bool:
    """Whether the file must be converted to be read."""
    return reader_for(path) is not None


def read_document(path: str, data: bytes) -> Document:
    """Any file as text. Trouble is in the note, never raised. Blocks up to `limits.SECONDS`."""
    if not data:
        return unreadable("The file is empty.")
    if len(data) > limits.FILE_BYTES:
        return unreadable(f"The file is larger than {limits.FILE_BYTES // limits.MB} MB.")
    reader = reader_for(path)
    return isolated(reader, data, seconds=limits.SECONDS) if reader else read_text(data)


def reader_for(path: str) -> str | None:
    return _READERS.get(PurePosixPath(path).suffix.lower())
