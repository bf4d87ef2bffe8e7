"""Adding and changing roles: for the site if `project` is None, or else for that project."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from projects.access import Actor, Level, changing, require, require_administrator
from projects.errors import Conflict, NotFound, Refusal
from projects.events import record, record_site
from projects.models import Project, StoredRole
from projects.roles import Role, make_role
from projects.roles.registry import Listed, listing, registry
from runs.models import Endpoint
from runs.operations.site import site_locked
from runs.protocol.payload import OPTIONAL_FIELDS, REQUIRED_FIELDS
from runs.protocol.routing import PLANNING, route
from runs.tools import TOOLS

MAX_ROLES = 100
_RESERVED = ("user", "gate", "agency", "terminal")


def visible_roles(actor: Actor, project: Project | None) -> dict[str, Listed]:
    if project:
        require(actor, project, Level.VIEWER)
    else:
        require_administrator(actor)
    return dict(sorted(listing(project).items()))


def get_role(actor: Actor, project: Project | None, name: str) -> Listed:
    if found := visible_roles(actor, project).get(name):
        return found
    raise NotFound("There is no such role.")


def change_role(
    actor: Actor, project: Project | None, name: str, fields: Mapping[str, Any]
) -> Role:
    """Change the fields that are given, and keep the rest."""
    with _editing(actor, project):
        role = make_role({**get_role(actor, project, name).role.model_dump(), **fields})
        if role.name != name:
            raise Refusal("A role cannot be renamed. Add it under the new name, and delete this.")
        return save_role(actor, project, role)


def save_role(actor: Actor, project: Project | None, role: Role) -> Role:
    """Add the role, or replace the one of its name. Runs that have started keep their own."""
    with _editing(actor, project):
        _check(role)
        rows = StoredRole.objects.filter(project=project)
        definition = {"definition": role.model_dump(mode="json")}
        rows.update_or_create(project=project, name=role.name, defaults=definition)
        if rows.count() > MAX_ROLES:
            raise Refusal(f"There can be at most {MAX_ROLES} added roles.")
        _record(actor, project, "role.saved", name=role.name, file=role.as_file())
    return role


def delete_role(actor: Actor, project: Project | None, name: str) -> None:
    """An edited role goes back to the site's version, or the built-in one."""
    with _editing(actor, project):
        get_role(actor, project, name)
        if not StoredRole.objects.filter(project=project, name=name).delete()[0]:
            raise NotFound(f"No role named {name!r} was added or edited here.")
        _record(actor, project, "role.removed", name=name)


@contextmanager
def _editing(actor: Actor, project: Project | None) -> Iterator[None]:
    """A change that leaves some registry unable to plan or review is rolled back."""
    if project:
        with changing(actor, project, Level.OWNER):
            yield
            _check_team(project)
        return
    require_administrator(actor)
    with site_locked():
        yield
        for each in (None, *Project.objects.filter(roles__isnull=False).distinct()):
            _check_team(each)


def _check(role: Role) -> None:
    if role.name in _RESERVED:
        raise Refusal(f"The name {role.name!r} is reserved.")
    if unknown := sorted(set(role.tools) - TOOLS.keys()):
        raise Refusal(f"There is no tool {unknown[0]!r}. The tools are: {', '.join(TOOLS)}.")
    if unknown := sorted(set(role.input_fields) - {*REQUIRED_FIELDS, *OPTIONAL_FIELDS}):
        raise Refusal(f"There is no input field {unknown[0]!r}. Use: {', '.join(OPTIONAL_FIELDS)}.")
    plans = not {"plan", "reply"}.isdisjoint(role.tools)
    if [plans, role.produces, role.reviews].count(True) != 1:
        raise Refusal("A role needs exactly one way to finish: the tool deliver, verdict or plan.")
    if plans != (PLANNING in role.capabilities) or (plans and len(role.capabilities) > 1):
        raise Refusal(
            "A scheduler has the tool plan and the one capability plan. No other role has."
        )
    for name in filter(None, (role.endpoint, role.fallback)):
        if not Endpoint.usable().filter(name=name).exists():
            raise Refusal(f"There is no endpoint named {name!r}.")


def _check_team(project: Project | None) -> None:
    roles = registry(project)
    where = f" in the project {project.name}" if project else ""
    if not route(roles, PLANNING):
        raise Conflict(f"That would leave no role that can plan{where}.")
    reviews = {intent for role in roles if role.reviews for intent in role.capabilities}
    for role in filter(lambda role: role.produces, roles):
        if both := reviews.intersection(role.capabilities):
            raise Refusal(f"{min(both)!r} would be both a producer's and a reviewer's{where}.")
        if role.review_intent not in reviews:
            raise Refusal(
                f"The {role.name}{where} would have no reviewer. "
                f"Its review_intent must be one of: {', '.join(sorted(reviews))}."
            )


def _record(actor: Actor, project: Project | None, kind: str, **data: str) -> None:
    if project:
        record(project, actor, kind, **data)
    else:
        record_site(actor, kind, **data)
