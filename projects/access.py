"""Who is acting, and what they may see and change."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from django.db import transaction
from django.db.models import Q, QuerySet

from projects.audit.rows import ActorType
from projects.errors import Forbidden, NotFound
from projects.models import Member, Project, User

Level = Member.Level


@dataclass(frozen=True)
class Actor:
    """A user at a door. One with no user is the product itself, or whoever has its terminal."""

    name: str
    door: Literal["page", "api", "git", "terminal", "engine"]
    user: User | None = None
    token: str = ""  # The name of the token that the user came with.
    acts_as: ActorType | None = None  # For one with no user, who is otherwise a role.

    @property
    def type(self) -> ActorType:
        if self.user:
            return ActorType.TOKEN if self.token else ActorType.PERSON
        return self.acts_as or ActorType.ROLE

    @classmethod
    def of(cls, user: User, door: Literal["page", "api"], token: str = "") -> "Actor":
        return cls(user.username, door, user, token)


TERMINAL = Actor("terminal", "terminal", acts_as=ActorType.OPERATOR)
ENGINE = Actor("agency", "engine", acts_as=ActorType.SYSTEM)


def visible_projects(actor: Actor, level: Level = Level.VIEWER) -> QuerySet[Project]:
    if actor.user is None:
        return Project.objects.all()
    memberships = Member.objects.filter(user=actor.user, level__gte=level)
    allowed = Q(pk__in=memberships.values("project"))
    if actor.user.is_superuser:
        allowed |= Q(for_administrators=True)
    return Project.objects.filter(allowed)


def get_project(actor: Actor, slug: str) -> Project:
    """An outsider gets the same answer as for a project that does not exist."""
    project = None if "\0" in slug else visible_projects(actor).filter(slug=slug).first()
    if project is None:
        raise NotFound("There is no such project.")
    return project


def may(actor: Actor, project: Project, level: Level) -> bool:
    return actor.user is None or visible_projects(actor, level).filter(pk=project.pk).exists()


def require(actor: Actor, project: Project, level: Level) -> None:
    if not may(actor, project, level):
        raise Forbidden(f"Only an {level.label} of the project can do this.")


def require_administrator(actor: Actor) -> None:
    if actor.user and not actor.user.is_superuser:
        raise Forbidden("Only an administrator of the site can do this.")


@contextmanager
def locked(project_id: int) -> Iterator[Project]:
    """The transaction that every write happens in. It yields the project as it is now."""
    with transaction.atomic():
        yield Project.objects.select_for_update(no_key=True).get(pk=project_id)


@contextmanager
def changing(actor: Actor, project: Project, level: Level = Level.EDITOR) -> Iterator[Project]:
    """`locked`, for an actor who has at least this level."""
    with locked(project.pk) as current:
        require(actor, current, level)
        yield current
