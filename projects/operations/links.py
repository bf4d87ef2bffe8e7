"""Links that work once: invitations, and password resets. Only their hashes are stored."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from projects.access import (
    TERMINAL,
    Actor,
    Level,
    locked,
    own_account,
    require_administrator,
    require_level,
    require_unlimited,
)
from projects.errors import Conflict, NotFound, Refusal, checked_text
from projects.events import record, record_site
from projects.models import Link, Member, Project, User
from projects.operations.accounts import save_password, user_named
from projects.operations.governing import changing_people, digest_of, governing, wake_sockets
from projects.operations.members import admit, level_named
from projects.operations.rows import get_row
from projects.operations.users import list_users, refuse_if_deactivated
from projects.text import phrase

DAYS = 7


def open_links(actor: Actor, project: Project | None) -> QuerySet[Link]:
    """A project's invitations or, with none, the site's invitations and resets."""
    if project:
        require_level(actor, project, Level.OWNER)
    else:
        require_administrator(actor)
    return _unexpired().filter(project=project).order_by("id")


def invite_to_project(
    actor: Actor, project: Project, level: str, *, note: str = "", days: int = DAYS
) -> tuple[Link, str]:
    """Returns the link's path too, which is not stored."""
    with governing(actor, project) as project:
        return _issue(actor, Link(project=project, level=level_named(level), note=note), days)


def invite_to_site(
    actor: Actor, *, administrator: bool = False, note: str = "", days: int = DAYS
) -> tuple[Link, str]:
    with changing_people(actor) as actor:
        require_administrator(actor)
        return _issue(actor, Link(administrator=administrator, note=note), days)


def offer_reset(actor: Actor, user_id: int) -> tuple[Link, str]:
    """It replaces the user's earlier one. Their password works until it is used."""
    with changing_people(actor) as actor:
        refuse_if_deactivated(user := get_row(list_users(actor), user_id))
        user.resets.all().delete()
        return _issue(actor, Link(user=user), days=1)


def revoke_link(actor: Actor, project: Project | None, link_id: int) -> None:
    with governing(actor, project) if project else changing_people(actor):
        link = get_row(open_links(actor, project), link_id)
        _record(actor, link, "link.revoked")
        link.delete()


def find_link(code: str) -> Link:
    if (link := _unexpired().filter(digest=digest_of(code)).first()) is None:
        raise NotFound("This link is wrong, has expired or has been used. Ask for a new one.")
    return link


def accept_invitation(actor: Actor, code: str) -> Member:
    """For someone who has an account. A refusal leaves the link for the one it was meant for."""
    user = own_account(actor)
    with _using(actor, code) as link:
        if link.project is None:
            raise Conflict("This link is no invitation to a project. Sign out to use it.")
        return _join(actor, link, user)


def sign_up(code: str, username: str, password: str) -> User:
    with _using(TERMINAL, code) as link:
        if link.user:
            raise Conflict("This link resets a password. It makes no account.")
        user = user_named(username)
        if User.objects.filter(username__iexact=user.username).exists():
            raise Conflict(f"The username {user.username} is taken.")
        user.is_superuser = link.administrator
        save_password(user, password)
        actor = Actor.of(user)
        if link.project:
            _join(actor, link, user)
        record_site(actor, "user.signed_up", by=_author(link), administrator=link.administrator)
    return user


def reset_password(code: str, password: str) -> User:
    with _using(TERMINAL, code) as link:
        if link.user is None:
            raise Conflict("This link is an invitation. It resets no password.")
        save_password(link.user, password)
        wake_sockets(link.user)
        record_site(Actor.of(link.user), "password.reset", by=_author(link))
        return link.user


@contextmanager
def _using(actor: Actor, code: str) -> Iterator[Link]:
    with changing_people(actor):
        yield (link := find_link(code))
        Link.objects.filter(pk=link.pk).delete()


def _join(actor: Actor, link: Link, user: User) -> Member:
    assert link.project_id and link.level
    with locked(link.project_id) as project:
        return admit(project, actor, user, Level(link.level), by=_author(link), link=link.pk)


def _issue(actor: Actor, link: Link, days: int) -> tuple[Link, str]:
    require_unlimited(actor)
    if not 1 <= days <= 30:
        raise Refusal("An invitation lasts from 1 to 30 days.")
    code = secrets.token_urlsafe(32)
    link.note = checked_text(link.note, "note", 100, required=False).strip()
    link.digest, link.author = digest_of(code), actor.user
    link.expires_at = timezone.now() + timedelta(days)
    link.save()
    _record(actor, link, "link.issued")
    return link, f"/{'reset' if link.user else 'join'}/{code}/"


def _record(actor: Actor, link: Link, kind: str) -> None:
    if link.user:
        what = phrase(f"a password reset for {link.user.username}")
    else:
        level = link.get_level_display() or ("administrator" if link.administrator else "user")
        what = phrase(f"an invitation as {level}")
        if link.note:
            what = phrase(f"an invitation as {level} ({link.note})")
    if link.project:
        record(link.project, actor, kind, link=link.pk, what=what)
    else:
        record_site(actor, kind, link=link.pk, what=what)


def _author(link: Link) -> str:
    return link.author.username if link.author else TERMINAL.name


def _unexpired() -> QuerySet[Link]:
    links = Link.objects.select_related("user", "project", "author")
    return links.filter(expires_at__gt=timezone.now())
