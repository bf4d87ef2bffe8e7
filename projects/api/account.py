"""The caller's own account: who they are, their password and their tokens."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.base import View
from projects.api.common.schema import operation
from projects.api.common.shapes import Input, Output, Text
from projects.api.users import UserSerializer
from projects.models import Token
from projects.operations import tokens
from projects.operations.passwords import change_password


class PasswordChange(Input):
    old = Text()
    new = Text()


class NewToken(Input):
    name = Text()
    project = serializers.CharField(
        required=False, allow_null=True, help_text="The slug of the only project that it can use."
    )
    read_only = serializers.BooleanField(required=False)  # type: ignore[assignment]
    days = serializers.IntegerField(
        required=False, allow_null=True, help_text="Until it expires. By default it never does."
    )


class TokenSerializer(Output):
    project = serializers.CharField(source="project.slug", allow_null=True)

    class Meta:
        model = Token
        fields = ["id", "name", "project", "read_only", "expires_at", "created_at"]


class IssuedTokenSerializer(TokenSerializer):
    secret = serializers.CharField(help_text="It is not shown again.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "secret"]


class CallerSerializer(serializers.Serializer[Any]):
    user = UserSerializer()
    token = TokenSerializer(source="grant")


class Me(View):
    serializer_class = CallerSerializer

    @operation("get_me", gives=CallerSerializer)
    def get(self, request: Request) -> Response:
        """Whose token this is, and its limits."""
        return self.one(self.actor)


class Password(View):
    @operation("change_password", PasswordChange, status=204)
    def post(self, request: Request) -> Response:
        """Change your password. It signs out your browsers, and leaves your tokens."""
        change_password(self.actor, **self.body(PasswordChange))
        return Response(status=204)


class Tokens(View):
    serializer_class = TokenSerializer

    @operation("list_tokens", gives=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your tokens, without their secrets."""
        return self.page(tokens.list_tokens(self.actor))

    @operation("create_token", NewToken, IssuedTokenSerializer, 201)
    def post(self, request: Request) -> Response:
        """Make a token. Only a token with no limits can."""
        token: Any
        token, token.secret = tokens.create_token(self.actor, **self.body(NewToken))
        return Response(IssuedTokenSerializer(token).data, 201)


class OneToken(View):
    @operation("revoke_token", status=204)
    def delete(self, request: Request, id: int) -> Response:
        """Make one of your tokens stop working."""
        tokens.revoke_token(self.actor, id)
        return Response(status=204)
