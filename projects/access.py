"""Who is acting, and what they may see and change."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import GreaterThanOrEqual

from projects.errors import Conflict, Forbidden, NotFound
from projects.models import ActorType, Member, Project, Token, User
from projects.sql.prepared import prepared
from projects.text import phrase

Level = Member.Level


@dataclass(frozen=True)
class Actor:
    """A user at a door. One with no user is the product itself, or whoever has its terminal."""

    name: str
    door: Literal["page", "api", "git", "terminal", "engine"]
    user: User | None = None
    token: str = ""  # The name of the token that the user came with.
    acts_as: ActorType | None = None  # For one with no user, who is otherwise a role.
    grant: Token | None = None  # That token itself, whose limits this module enforces.

    @property
    def type(self) -> ActorType:
        if self.user:
            return ActorType.TOKEN if self.token else ActorType.PERSON
        return self.acts_as or ActorType.ROLE

    @classmethod
    def of(cls, user: User) -> "Actor":
        """Someone who is signed in to the pages."""
        return cls(user.username, "page", user)

    @classmethod
    def of_token(cls, token: Token, door: Literal["api", "git"]) -> "Actor":
        return cls(token.user.username, door, token.user, token.name, grant=token)


TERMINAL = Actor("terminal", "terminal", acts_as=ActorType.OPERATOR)
ENGINE = Actor("agency", "engine", acts_as=ActorType.SYSTEM)


def recheck(actor: Actor) -> Actor:
    """The actor as they are now, or a refusal if they were deactivated or their token has ended.

    A socket calls it whenever `listener.watching` wakes it, and finds its subject anew with the
    result. Whatever takes access away wakes the sockets that it concerns.
    """
    if actor.user is None:
        return actor
    users = _active(actor.grant.pk if actor.grant else None, user=actor.user.pk)
    if (actor.grant and actor.grant.expired) or not users:
        raise Forbidden("Your access has ended.")
    return replace(actor, user=users[0])


class Reach(NamedTuple):
    """All that decides which projects an actor has at a level."""

    level: Level
    user_id: int | None = None
    administrator: bool = False
    only_project: int | None = None
    read_only: bool = False

    @classmethod
    def of(cls, actor: Actor, level: Level = Level.VIEWER) -> "Reach":
        if actor.user is None:
            return cls(level)
        limits = (actor.grant.project_id, actor.grant.read_only) if actor.grant else (None, False)
        return cls(level, actor.user.pk, actor.user.is_superuser, *limits)

    def projects(self) -> QuerySet[Project]:
        if self.user_id is None:
            return Project.objects.all()
        if self.read_only and self.level > Level.VIEWER:
            return Project.objects.none()
        # Not EXISTS, for which Postgres may read all of the user's memberships to check one.
        member = Member.objects.filter(user=self.user_id, project=OuterRef("pk"))
        allowed = Q(GreaterThanOrEqual(Subquery(member.values("level")), self.level))
        if self.administrator:
            allowed |= Q(for_administrators=True)
        if self.only_project:
            allowed &= Q(pk=self.only_project)
        return Project.objects.filter(allowed)


def visible_projects(actor: Actor, level: Level = Level.VIEWER) -> QuerySet[Project]:
    return Reach.of(actor, level).projects()


def get_project(actor: Actor, slug: str) -> Project:
    """An outsider gets the same answer as for a project that does not exist."""
    if "\0" in slug or not (found := _by_slug(Reach.of(actor), slug=slug)):
        raise NotFound("There is no such project.")
    return found[0]


def has_level(actor: Actor, project: Project, level: Level) -> bool:
    return actor.user is None or bool(_within(Reach.of(actor, level), project=project.pk))


def may(actor: Actor, project: Project, level: Level) -> bool:
    """Whether `require` lets them pass."""
    return not (project.archived and level > Level.VIEWER) and has_level(actor, project, level)


def require_level(actor: Actor, project: Project, level: Level) -> None:
    if level > Level.VIEWER:
        require_changing(actor)
    if not has_level(actor, project, level):
        who = phrase("a member") if level == Level.VIEWER else phrase(f"an {level.label}")
        raise Forbidden(f"Only {who} of the project can do this.")


def require(actor: Actor, project: Project, level: Level) -> None:
    """Any level above a viewer's is for changes, so an archived project refuses it."""
    require_level(actor, project, level)
    if project.archived and level > Level.VIEWER:
        raise Conflict("This project is archived. An owner can bring it back.")


def require_changing(actor: Actor) -> None:
    if actor.grant and actor.grant.read_only:
        raise Forbidden("This token can only read.")


def require_site_wide(actor: Actor) -> None:
    """For whatever lies outside the projects that exist."""
    require_changing(actor)
    if actor.grant and actor.grant.project_id:
        raise Forbidden("This token is held to one project.")


def require_unlimited(actor: Actor) -> None:
    """For making a way in, which could be wider than a limited token, or outlast it."""
    require_site_wide(actor)
    if actor.grant and actor.grant.expires_at:
        raise Forbidden("A token that expires cannot make tokens, links or passwords.")


def own_account(actor: Actor) -> User:
    require_site_wide(actor)
    assert actor.user, "only pages and the API offer this"
    return actor.user


def require_administrator(actor: Actor) -> None:
    require_site_wide(actor)
    if actor.user and not actor.user.is_superuser:
        raise Forbidden("Only an administrator of the site can do this.")


@contextmanager
def locked(project_id: int) -> Iterator[Project]:
    """The transaction that every write happens in. It yields the project as it is now."""
    with transaction.atomic():
        if not (found := _lock(project=project_id)):
            raise NotFound("There is no such project.")
        yield found[0]


@contextmanager
def changing(actor: Actor, project: Project, level: Level = Level.EDITOR) -> Iterator[Project]:
    """`locked`, for an actor who has at least this level."""
    with locked(project.pk) as current:
        require(actor, current, level)
        yield current


@prepared
def _active(token: int | None, *, user: int) -> QuerySet[User]:
    users = User.objects.filter(pk=user, is_active=True)
    return users.filter(tokens=token) if token else users


@prepared
def _by_slug(reach: Reach, *, slug: str) -> QuerySet[Project]:
    return reach.projects().filter(slug=slug)


@prepared
def _within(reach: Reach, *, project: int) -> QuerySet[Project, tuple[int]]:
    return reach.projects().filter(pk=project).values_list("pk")


@prepared
def _lock(*, project: int) -> QuerySet[Project]:
    return Project.objects.filter(pk=project).select_for_update(no_key=True)
