"""Reading the token that a request comes with."""

from base64 import b64decode
from collections.abc import Mapping

from projects.models import Token
from projects.operations.tokens import find_token


def sent_token(headers: Mapping[str, str]) -> Token | None:
    """As a bearer token, or as git sends it: the password of any user name."""
    scheme, _, secret = headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "basic":
        try:
            secret = b64decode(secret).decode().partition(":")[2]
        except ValueError:
            return None
    return find_token(secret.strip()) if secret else None
