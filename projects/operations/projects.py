"""Making and finding a project, and changing its settings."""

from django.utils.crypto import get_random_string
from django.utils.text import slugify

from projects.access import Actor, Level, changing, require_site_wide, visible_projects
from projects.budget import Budget
from projects.errors import Conflict, NotFound, Refusal, checked_text
from projects.events import record
from projects.models import Project
from projects.operations.governing import changing_people


def create_project(actor: Actor, name: str, *, secret_slug: bool = False) -> Project:
    """A taken slug gets a random ending, which does not tell how many share the name.

    With `secret_slug` it always gets one, so nobody finds this project by trying its name.
    """
    require_site_wide(actor)
    name = checked_text(name, "name", 100).strip()
    stem = slugify(name, allow_unicode=True)[:100] or "project"
    with changing_people(actor):
        slug = "" if secret_slug else stem
        while not slug or Project.objects.filter(slug=slug).exists():
            slug = f"{stem}-{get_random_string(6, 'bcdfghjkmnpqrstvwxz23456789')}"
        project = Project.objects.create(
            name=name, slug=slug, for_administrators=actor.user is None
        )
        if actor.user:
            project.members.create(user=actor.user, level=Level.OWNER)
        record(project, actor, "project.created", name=name)
    return project


def find_or_create_project(actor: Actor, name: str) -> Project:
    with changing_people(actor):  # Two who name the same new project at once get one project.
        try:
            return find_project(actor, name)
        except NotFound:
            return create_project(actor, name)


def find_project(actor: Actor, name: str) -> Project:
    """The project with this slug, or else this name."""
    name = checked_text(name, "name", 100).strip()
    projects = visible_projects(actor)
    found = list(projects.filter(slug=name)) or list(projects.filter(name__iexact=name))
    if len(found) > 1:
        slugs = ", ".join(project.slug for project in found)
        raise Conflict(f"Several projects are named {name!r}. Use one of these: {slugs}.")
    if not found:
        raise NotFound(f"There is no project named {name!r}.")
    return found[0]


def update_project(
    actor: Actor,
    project: Project,
    *,
    name: str | None = None,
    approve_plan: bool | None = None,
    approve_result: str | None = None,
    web_access: bool | None = None,
    budget: Budget | None = None,
) -> Project:
    if name is not None:
        name = checked_text(name, "name", 100).strip()
    if approve_result not in (None, *Project.ResultApproval.values):
        raise Refusal(f"approve_result is one of: {', '.join(Project.ResultApproval.values)}.")
    given = {
        "name": name,
        "approve_plan": approve_plan,
        "approve_result": approve_result,
        "web_access": web_access,
    }
    fields = {field: value for field, value in given.items() if value is not None}
    with changing(actor, project, Level.OWNER) as project:
        if fields := {key: new for key, new in fields.items() if getattr(project, key) != new}:
            Project.objects.filter(pk=project.pk).update(**fields)
            record(project, actor, "project.changed", **fields)
        if budget and budget != project.budget:
            Project.objects.filter(pk=project.pk).update(**budget.columns())
            record(project, actor, "project.changed", budget=str(budget))
        project.refresh_from_db()
    return project
