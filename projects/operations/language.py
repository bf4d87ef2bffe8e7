"""The language of a person's pages."""

from django.conf import settings
from django.db import transaction

from projects.access import Actor
from projects.errors import Refusal
from projects.events import record_site
from projects.models import User


def checked_language(language: str) -> str:
    if language not in (known := dict(settings.LANGUAGES)):
        raise Refusal(f"The language is one of: {', '.join(known)}.")
    return language


@transaction.atomic
def set_language(actor: Actor, language: str) -> None:
    """The language of the actor's own pages, in every browser."""
    own = User.objects.filter(pk=actor.user.pk if actor.user else 0)
    if own.exclude(language=checked_language(language)).update(language=language):
        record_site(actor, "language.chosen", language=language)
