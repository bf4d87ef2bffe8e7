"""Sign-ins on the site's trail. Django's signals report them, whichever page they happen on."""

from typing import Any

from django.http import HttpRequest

from projects.access import Actor
from projects.events import record_site
from projects.models import ActorType, User
from projects.text import phrase, storable

STRANGER = Actor("stranger", "page", acts_as=ActorType.STRANGER)


def signed_in(request: HttpRequest | None, user: User, **signal: Any) -> None:
    record_site(Actor.of(user), "user.signed_in", address=_address(request))


def signed_out(user: User | None, **signal: Any) -> None:
    if user:
        record_site(Actor.of(user), "user.signed_out")


def refused(request: HttpRequest | None, credentials: dict[str, Any], **signal: Any) -> None:
    """A name that is no user's is not kept: it may be a password typed into the wrong field."""
    name = storable(credentials.get("username", ""))
    known = User.objects.filter(username=name).exists()
    user = name if known else "an unknown user"
    record_site(STRANGER, "user.refused", user=user, address=_address(request))


def _address(request: HttpRequest | None) -> str:
    address = request.META.get("REMOTE_ADDR", "") if request else ""
    return storable(address)[:100] or phrase("an unknown address")
