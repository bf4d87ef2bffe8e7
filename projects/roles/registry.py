"""The roles that a project has: the built-in ones, under the site's, under its own."""

import hashlib
import json
from typing import Literal, NamedTuple

from django.db.models import F, Q

from projects.models import Lineup, Project, StoredRole
from projects.roles import Role, built_in


class Listed(NamedTuple):
    role: Role
    origin: Literal["built-in", "site", "project"]


def listing(project: Project | None) -> dict[str, Listed]:
    """By name. An edited role is a row, so an upgrade of the files never changes it."""
    roles = {role.name: Listed(role, "built-in") for role in built_in()}
    rows = StoredRole.objects.filter(Q(project=None) | Q(project=project))
    for row in rows.order_by(F("project").asc(nulls_first=True), "name"):
        roles[row.name] = Listed(Role(**row.definition), "project" if row.project_id else "site")
    return roles


def registry(project: Project | None) -> tuple[Role, ...]:
    return tuple(listed.role for listed in listing(project).values())


def freeze(project: Project | None) -> Lineup:
    """The registry as it is now, for a run to keep. Runs with the same roles share one row."""
    roles = [role.model_dump(mode="json") for role in registry(project)]
    lineup = Lineup(digest=hashlib.sha256(json.dumps(roles).encode()).hexdigest(), roles=roles)
    Lineup.objects.bulk_create([lineup], ignore_conflicts=True)
    return lineup
