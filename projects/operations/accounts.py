"""Making accounts: from the terminal, and by the link that creates the first administrator."""

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.utils.crypto import constant_time_compare, salted_hmac

from projects.access import TERMINAL, Actor
from projects.errors import NotFound, Refusal, checked_text
from projects.events import record_site
from projects.models import Site, Token, User
from projects.operations.governing import changing_people
from projects.operations.tokens import mint
from projects.operations.users import refuse_if_deactivated


def issue_token(username: str, *, admin: bool = False, name: str = "terminal") -> str:
    """Returns the token itself, which is not stored. Creates the user if new."""
    with changing_people(TERMINAL):
        refuse_if_deactivated(user := user_named(username))
        user.is_superuser |= admin
        user.save()
        return mint(TERMINAL, Token(user=user, name=name), admin=admin)


def setup_code() -> str | None:
    """The secret part of the set-up link. There is none once an administrator could sign in."""
    if User.able_administrators().exists() or Site.objects.filter(is_set_up=True).exists():
        return None
    return salted_hmac("agency.setup", "", algorithm="sha256").hexdigest()[:32]


def check_setup_code(code: str) -> None:
    expected = setup_code()
    if expected is None or not constant_time_compare(code, expected):
        raise NotFound("This set-up link is wrong, or has been used.")


def create_administrator(code: str, username: str, password: str) -> User:
    with changing_people(TERMINAL):  # Of two who open the link at once, one wins.
        check_setup_code(code)
        refuse_if_deactivated(user := user_named(username))
        user.is_superuser = True
        save_password(user, password)
        Site.objects.update(is_set_up=True)
        record_site(Actor.of(user), "user.set_up")
    return user


def save_password(user: User, password: str) -> None:
    """It ends the user's sessions, since each holds a hash of the old one."""
    try:
        validate_password(checked_text(password, "password", 1000), user)
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from None
    user.set_password(password)
    user.save()
    user.resets.all().delete()


def user_named(username: str) -> User:
    """The user of this name, or a new, unsaved one who has no password."""
    user = User(username=User.normalize_username(checked_text(username, "username", 150)))
    user.set_unusable_password()
    try:
        user.clean_fields()
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from None
    return User.objects.filter(username=user.username).first() or user
