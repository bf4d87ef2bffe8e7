"""Who is calling the API."""

from collections.abc import Mapping
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from projects.api.common.errors import CHALLENGE
from projects.api.common.rates import count_request
from projects.models import Token, User
from projects.operations.tokens import find_token


def bearer(headers: Mapping[str, str]) -> Token:
    """The request's token, within its rate limit."""
    scheme, _, secret = headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise AuthenticationFailed(
            "Send the header 'Authorization: Bearer TOKEN'. `agency token USER` prints a token."
        )
    token = find_token(secret.strip())
    if token is None:
        raise AuthenticationFailed("This token is not valid.")
    count_request(token.pk)
    return token


class BearerToken(BaseAuthentication):
    """The only way in. Cookies count for nothing, so no other site can forge a request."""

    def authenticate(self, request: Request) -> tuple[User, Token]:
        token = bearer(request.headers)
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return CHALLENGE


class BearerTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
