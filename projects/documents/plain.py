"""Text and CSV files, which are passed on as they were written."""

import re

from projects.documents.document import Document, document, unreadable
from projects.errors import Refusal

_BINARY = re.compile("[\x00-\x06]")


def decoded(data: bytes, content_type: str | None = None) -> tuple[str, str]:
    """The text as a browser would decode it, and a note if the encoding is in doubt.

    Only a body from the web, which has a `content_type`, is trusted to declare its encoding.
    """
    from w3lib import encoding as web

    encoding, text = web.html_to_unicode(content_type, data)
    start = text[:8000]
    if len(_BINARY.findall(start)) > max(1, len(start) / 100):  # Text may hold a stray one.
        raise Refusal(f"It is not text{f' ({content_type[:80]})' if content_type else ''}.")
    declared = content_type is not None and (
        web.http_content_type_encoding(content_type) or web.html_body_declared_encoding(data)
    )
    if declared or encoding.startswith("utf") or text.isascii():
        return text, ""
    return text, (
        f"It is not in UTF-8 and was read as {encoding}, which is a guess, so letters and signs "
        "outside ASCII may be wrong."
    )


def plain(text: str, note: str) -> Document:
    return document(re.sub(r"\r\n?", "\n", text), note)


def read_text(data: bytes) -> Document:
    try:
        text, doubt = decoded(data)
    except Refusal as refusal:
        return unreadable(f"{refusal} Save it as PDF, .docx, .xlsx, or text in UTF-8.")
    return plain(text, doubt and f"{doubt} Save it as UTF-8 to be sure.")
