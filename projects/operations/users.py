"""What administrators do to users. The site always keeps an administrator."""

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from projects.access import Actor, Level, locked, require_administrator
from projects.errors import Conflict, NotFound, Refusal, checked_text
from projects.events import record, record_site
from projects.models import Site, User
from projects.operations.governing import (
    changing_people,
    drop_lapsed_links,
    has_owner,
    wake_sockets,
)
from projects.operations.rows import get_row


def list_users(actor: Actor) -> QuerySet[User]:
    require_administrator(actor)
    return User.objects.order_by("id")


def find_user(username: str) -> User:
    name = User.normalize_username(checked_text(username, "username", 150).strip().lstrip("@"))
    if (user := User.objects.filter(username__in=[name, username]).order_by("id").first()) is None:
        raise Refusal(f"There is no user named {name!r}. An invitation makes a new one.")
    return user


def refuse_if_deactivated(user: User) -> None:
    if not user.is_active:
        raise Conflict(f"{user.username} is deactivated. An administrator can reactivate them.")


def update_user(
    actor: Actor, user_id: int, *, administrator: bool | None = None, active: bool | None = None
) -> User:
    with changing_people(actor) as actor:
        user = get_row(list_users(actor), user_id)
        was_set_up = User.able_administrators().exists()
        was_administrator = user.is_superuser and user.is_active
        wake_sockets(user)
        kinds = []
        if administrator not in (None, user.is_superuser):
            user.is_superuser = not user.is_superuser
            kinds.append("user.promoted" if user.is_superuser else "user.demoted")
        if active not in (None, user.is_active):
            user.is_active = not user.is_active
            kinds.append("user.reactivated" if user.is_active else "user.deactivated")
        user.save(update_fields=["is_superuser", "is_active"])
        if was_administrator and not User.objects.filter(is_superuser=True, is_active=True):
            raise Conflict("The site keeps at least one administrator. Make another one first.")
        if "user.deactivated" in kinds:
            _hand_over_projects(actor, user)
            _shut_out(user)
        drop_lapsed_links(user)
        if was_set_up:  # Those who remain may have no password, which must not bring the link back.
            Site.objects.update(is_set_up=True)
        for kind in kinds:
            record_site(actor, kind, user=user.username)
    return user


def _hand_over_projects(actor: Actor, user: User) -> None:
    """Refusing instead would let anyone stay for good, by owning a project alone."""
    for project_id in user.memberships.filter(level=Level.OWNER).values_list("project", flat=True):
        try:
            with locked(project_id) as project:
                if not has_owner(project):
                    project.for_administrators = True
                    project.save(update_fields=["for_administrators"])
                    record(project, actor, "administrators.added", user=user.username)
        except NotFound:
            continue  # It was deleted meanwhile.


def _shut_out(user: User) -> None:
    """So that reactivating brings back no session or token that may have been stolen."""
    user.tokens.all().delete()
    live = Session.objects.filter(expire_date__gt=timezone.now())
    theirs = [row.pk for row in live if row.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=theirs).delete()
