"""Text and CSV files, which are passed on as they were written."""

import re

from projects.documents.document import Document, document, unreadable
from projects.errors import Refusal

_BINARY = re.compile("[\x00-\x06]")


def looks_binary(text: str) -> bool:
    return bool(_BINARY.search(text))


def decoded(data: bytes) -> tuple[str, str]:
    """The text, and a note if its encoding is a guess."""
    from bs4.dammit import UnicodeDammit

    result = UnicodeDammit(data, user_encodings=["utf-8"])
    text, encoding = result.unicode_markup, result.original_encoding or "UTF-8"
    if text is None or looks_binary(text):
        raise Refusal("The file is not text. Save it as PDF, .docx, .xlsx, or text in UTF-8.")
    if encoding.lower().startswith("utf"):
        return text, ""
    return text, (
        f"The file is not in UTF-8, and its encoding can only be guessed ({encoding}), so letters "
        "and signs outside ASCII may be wrong. Save it as UTF-8 to be sure."
    )


def read_text(data: bytes) -> Document:
    try:
        text, note = decoded(data)
    except Refusal as refusal:
        return unreadable(str(refusal))
    return document(re.sub(r"\r\n?", "\n", text), note)
