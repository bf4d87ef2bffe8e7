"""What all changes to users, members, tokens and links share.

They take turns under one lock, so "an owner stays" and "an administrator stays" hold however many
come at once. Locks are taken in this order: this one, projects, the site's trail.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import Q

from projects.access import Actor, Level, locked, recheck, require_level, visible_projects
from projects.events import wake
from projects.models import Project, User


@contextmanager
def changing_people(actor: Actor) -> Iterator[Actor]:
    """A transaction. It yields the actor as they are now that it is their turn."""
    with transaction.atomic():
        take_turn("people")
        yield recheck(actor)


@contextmanager
def governing(actor: Actor, project: Project, level: Level = Level.OWNER) -> Iterator[Project]:
    """For a change to who may use a project, which an archived one allows too."""
    with changing_people(actor) as actor, locked(project.pk) as current:
        require_level(actor, current, level)
        yield current


def has_owner(project: Project) -> bool:
    owners = project.members.filter(level=Level.OWNER, user__is_active=True)
    return project.for_administrators or owners.exists()


def take_turn(name: str) -> None:
    """Hold the lock of this name until the transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [name])


def wake_sockets(user: User) -> None:
    """Have each socket that this user may hold check them again, once the transaction commits.

    Call it before taking projects out of their sight.
    """
    wake(visible_projects(Actor.of(user)).values_list("pk", flat=True))


def drop_lapsed_links(user: User) -> None:
    """A link works only while its author could make it again."""
    if not user.is_active:
        user.links.all().delete()
        user.resets.all().delete()
        return
    kept = Q(project__in=visible_projects(Actor.of(user), Level.OWNER))
    user.links.exclude(kept | Q(project=None) if user.is_superuser else kept).delete()


def digest_of(secret: str) -> str:
    """Tokens and links are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
