"""Who belongs to a project. It always keeps an owner."""

from django.db.models import QuerySet

from projects.access import Actor, Level, require_changing
from projects.errors import Conflict, Refusal
from projects.events import record
from projects.models import Member, Project, User
from projects.operations.governing import drop_lapsed_links, governing, has_owner
from projects.operations.rows import get_row
from projects.operations.users import find_user, refuse_if_deactivated


def list_members(project: Project) -> QuerySet[Member]:
    return project.members.select_related("user").order_by("id")


def add_member(actor: Actor, project: Project, username: str, level: str) -> Member:
    with governing(actor, project) as project:
        refuse_if_deactivated(user := find_user(username))
        return admit(project, actor, user, level_named(level))


def change_member(actor: Actor, project: Project, member_id: int, level: str) -> Member:
    with governing(actor, project) as project:
        member = get_row(list_members(project), member_id)
        if member.level != (new := level_named(level)):
            member.level = new
            member.save()
            _require_an_owner(project)
            drop_lapsed_links(member.user)
            record(project, actor, "member.changed", user=member.user.username, level=level)
    return member


def remove_member(actor: Actor, project: Project, member_id: int) -> None:
    """An owner removes anyone, and anyone can leave. The event wakes their sockets."""
    require_changing(actor)
    leaving = actor.user and project.members.filter(pk=member_id, user=actor.user).exists()
    with governing(actor, project, Level.VIEWER if leaving else Level.OWNER) as project:
        member = get_row(list_members(project), member_id)
        member.delete()
        _require_an_owner(project)
        drop_lapsed_links(member.user)
        kind = "member.left" if leaving else "member.removed"
        record(project, actor, kind, user=member.user.username)


def remove_administrators(actor: Actor, project: Project) -> None:
    """End the ownership that administrators have of a project without being its members."""
    with governing(actor, project) as project:
        if not project.for_administrators:
            raise Conflict("The site's administrators do not own this project.")
        project.for_administrators = False
        project.save(update_fields=["for_administrators"])
        _require_an_owner(project)
        for user in User.objects.filter(is_superuser=True):
            drop_lapsed_links(user)
        record(project, actor, "administrators.removed")


def admit(project: Project, actor: Actor, user: User, level: Level, **more: object) -> Member:
    if project.members.filter(user=user).exists():
        raise Conflict(f"{user.username} is already a member.")
    member = project.members.create(user=user, level=level)
    record(project, actor, "member.added", user=user.username, level=level.label, **more)
    return member


def level_named(name: str) -> Level:
    if name not in Level.labels:
        raise Refusal(f"The level is one of: {', '.join(map(str, Level.labels))}.")
    return Member.Level[name.upper()]


def _require_an_owner(project: Project) -> None:
    """Called after the change, which the refusal rolls back."""
    if not has_owner(project):
        raise Conflict("A project keeps at least one owner. Make someone else an owner first.")
