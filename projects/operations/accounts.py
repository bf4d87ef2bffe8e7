"""Users, their API tokens, and the link that creates the first administrator."""

import hashlib
import secrets

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.utils.crypto import constant_time_compare, salted_hmac

from projects.access import TERMINAL, Actor
from projects.errors import NotFound, Refusal
from projects.events import record_site
from projects.models import Token, User


def issue_token(username: str, *, admin: bool = False, name: str = "terminal") -> str:
    """Returns the token itself, which is not stored. Creates the user if new."""
    secret = "agency_" + secrets.token_urlsafe(32)
    with transaction.atomic():
        user = _user_named(username)
        user.is_superuser |= admin
        user.save()
        user.tokens.create(name=name, digest=_digest(secret))
        record_site(TERMINAL, "token.issued", user=user.username, name=name, admin=admin)
    return secret


def find_token(secret: str) -> Token | None:
    tokens = Token.objects.filter(digest=_digest(secret), user__is_active=True)
    return tokens.select_related("user").first()


def setup_code() -> str | None:
    """The secret part of the set-up link. There is none once an administrator can sign in."""
    if User.objects.filter(is_superuser=True).exclude(password__startswith="!").exists():
        return None
    return salted_hmac("agency.setup", "", algorithm="sha256").hexdigest()[:32]


def check_setup_code(code: str) -> None:
    expected = setup_code()
    if expected is None or not constant_time_compare(code, expected):
        raise NotFound("This set-up link is wrong, or has been used.")


def create_administrator(code: str, username: str, password: str) -> User:
    with transaction.atomic():
        with connection.cursor() as cursor:  # Of two who open the link at once, one wins.
            cursor.execute("LOCK TABLE projects_user IN EXCLUSIVE MODE")
        check_setup_code(code)
        user = _user_named(username)
        try:
            validate_password(password, user)
        except ValidationError as error:
            raise Refusal(" ".join(error.messages)) from None
        user.set_password(password)
        user.is_superuser = True
        user.save()
        record_site(Actor.of(user, "page"), "user.set_up")
    return user


def _user_named(username: str) -> User:
    """The user of this name, or a new, unsaved one who has no password."""
    user = User(username=User.normalize_username(username))
    user.set_unusable_password()
    try:
        user.clean_fields()
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from None
    return User.objects.filter(username=user.username).first() or user


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
