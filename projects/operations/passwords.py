"""Changing a password, and limiting guesses at one across all processes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from math import ceil

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from projects.access import Actor, own_account, require_unlimited
from projects.errors import Conflict, Refusal, Throttled
from projects.events import record_site
from projects.models import Attempt, User
from projects.operations.accounts import save_password
from projects.operations.governing import changing_people, take_turn, wake_sockets

WINDOW = timedelta(minutes=15)
TRIES, WIDE_TRIES = 5, 50


def change_password(actor: Actor, old: str, new: str) -> User:
    require_unlimited(actor)
    user = own_account(actor)
    if not user.has_usable_password():
        raise Conflict("You have no password yet. Ask an administrator for a reset link.")
    with guessing({f"change {user.pk}": TRIES}):
        if not user.check_password(old):
            raise Refusal("The current password is wrong.")
    with changing_people(actor) as actor:
        if own_account(actor).password != user.password:
            raise Conflict("Your password was changed meanwhile.")
        save_password(user := own_account(actor), new)
        wake_sockets(user)
        record_site(actor, "password.changed")
    return user


def sign_in_limits(username: str, address: str, browser: str | None) -> dict[str, int]:
    """A browser that has signed in as this user is counted alone, so nobody can lock it out."""
    if browser:
        return {f"browser {browser}": TRIES}
    return {
        f"pair {address} {username}": TRIES,
        f"address {address}": WIDE_TRIES,
        f"user {username}": WIDE_TRIES,
    }


@contextmanager
def guessing(limits: Mapping[str, int]) -> Iterator[None]:
    """One try, which the block fails by raising. `limits` has the failures allowed for each key.

    It is counted before it is made, so tries sent all at once gain nothing. One that is turned
    away is not counted, so a wait always ends.
    """
    # Keyed hashes, because a username may be a password typed into the wrong field.
    keys = {_hashed(key): most for key, most in limits.items()}
    with transaction.atomic():
        take_turn("guessing")
        since = timezone.now() - WINDOW
        Attempt.objects.filter(created_at__lte=since).delete()
        for key, most in keys.items():
            latest = list(Attempt.objects.filter(key=key).order_by("-id")[:most])
            if len(latest) == most:
                minutes = ceil((latest[-1].created_at - since).total_seconds() / 60)
                raise Throttled(
                    f"Too many wrong passwords. Try again in {minutes} min.", 60 * minutes
                )
        counted = Attempt.objects.bulk_create(Attempt(key=key) for key in keys)
    yield
    Attempt.objects.filter(pk__in=[attempt.pk for attempt in counted]).delete()


def _hashed(key: str) -> str:
    return salted_hmac(
        "agency.attempt", key.encode(errors="replace"), algorithm="sha256"
    ).hexdigest()
