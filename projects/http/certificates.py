"""The authorities that this server trusts when it calls others."""

import os
from functools import cache
from ssl import SSLContext

import httpx2


def certificates() -> SSLContext:
    """Raises `httpx2.ConnectError`."""
    return _loaded(os.environ.get("SSL_CERT_FILE"))


@cache  # Reading such a file holds the event loop up for a twentieth of a second.
def _loaded(file: str | None) -> SSLContext:
    try:
        return httpx2.create_ssl_context()
    except OSError:
        raise httpx2.ConnectError("SSL_CERT_FILE names no file of certificates.") from None
