"""API tokens: a person's own, and finding the one that a request has."""

import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from projects.access import Actor, get_project, locked, own_account, require_unlimited
from projects.errors import Conflict, Refusal, checked_text
from projects.events import record_site
from projects.models import Token
from projects.operations.governing import changing_people, digest_of, wake_sockets
from projects.operations.rows import get_row
from projects.sql.prepared import prepared


def list_tokens(actor: Actor) -> QuerySet[Token]:
    return own_account(actor).tokens.select_related("project").order_by("id")


def create_token(
    actor: Actor,
    name: str,
    *,
    project: str | None = None,
    read_only: bool = False,
    days: int | None = None,
) -> tuple[Token, str]:
    """Returns the token's secret too, which is not stored. `project` is a slug."""
    require_unlimited(actor)
    name = checked_text(name, "name", 100).strip()
    if days is not None and not 1 <= days <= 3650:
        raise Refusal("A token lasts from 1 to 3,650 days, or for good.")
    token = Token(user=own_account(actor), name=name, read_only=read_only)
    token.expires_at = timezone.now() + timedelta(days) if days else None
    with changing_people(actor) as actor:
        if list_tokens(actor).filter(name=name).exists():  # The audit trail knows it by name.
            raise Conflict(f"You already have a token named {name!r}.")
        if project:
            with locked(get_project(actor, project).pk) as current:
                token.project = current
        return token, mint(actor, token)


def revoke_token(actor: Actor, token_id: int) -> None:
    with changing_people(actor) as actor:
        token = get_row(list_tokens(actor), token_id)
        token.delete()
        wake_sockets(token.user)
        record_site(actor, "token.revoked", user=token.user.username, name=token.name)


def mint(actor: Actor, token: Token, **more: object) -> str:
    secret = "agency_" + secrets.token_urlsafe(32)
    token.digest = digest_of(secret)
    token.save()
    limits = {
        "project": token.project.slug if token.project else None,
        "read_only": token.read_only,
        "expires_at": token.expires_at.isoformat() if token.expires_at else None,
    }
    record_site(actor, "token.issued", user=token.user.username, name=token.name, **limits, **more)
    return secret


def find_token(secret: str) -> Token | None:
    return next((token for token in _tokens(digest=digest_of(secret)) if not token.expired), None)


@prepared
def _tokens(*, digest: str) -> QuerySet[Token]:
    return Token.objects.filter(digest=digest, user__is_active=True).select_related("user")
