"""Reading an address that an administrator gives. The settings use this, so it imports little."""

from contextlib import suppress
from urllib.parse import SplitResult, urlsplit


def url_parts(text: str) -> SplitResult | None:
    """None unless it is an http or https address with a sound host and port."""
    with suppress(ValueError):
        parts = urlsplit(text)
        host = (parts.hostname or "").encode("idna")
        if parts.scheme in ("http", "https") and host and parts.port != 0:
            return parts
    return None
