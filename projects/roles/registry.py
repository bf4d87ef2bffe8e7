"""The roles that a project has: the built-in ones, under the site's, under its own."""

import hashlib
import json
from functools import lru_cache
from typing import Literal, NamedTuple

from django.db.models import F, Q, QuerySet

from projects.models import Lineup, Project, StoredRole
from projects.roles import Role, built_in
from projects.sql.prepared import prepared


class Listed(NamedTuple):
    role: Role
    origin: Literal["built-in", "site", "project"]


def listing(project: Project | None) -> dict[str, Listed]:
    """By name. An edited role is a row, so an upgrade of the files never changes it."""
    roles = {role.name: Listed(role, "built-in") for role in built_in()}
    for row in _stored(project=project.pk if project else None):
        roles[row.name] = Listed(Role(**row.definition), "project" if row.project_id else "site")
    return roles


def registry(project: Project | None) -> tuple[Role, ...]:
    return tuple(listed.role for listed in listing(project).values())


def freeze(project: Project | None) -> str:
    """The id of the registry as it is now, for a run to keep. Runs with the same roles share it."""
    roles = [role.model_dump(mode="json") for role in registry(project)]
    digest = hashlib.sha256(json.dumps(roles).encode()).hexdigest()
    if not _lineups(digest=digest):
        Lineup.objects.bulk_create([Lineup(digest=digest, roles=roles)], ignore_conflicts=True)
    return digest


@lru_cache(maxsize=100)
def frozen(digest: str) -> tuple[Role, ...]:
    return tuple(Role(**fields) for fields in Lineup.objects.get(digest=digest).roles)


@prepared
def _stored(*, project: int | None) -> QuerySet[StoredRole]:
    rows = StoredRole.objects.filter(Q(project=None) | Q(project=project))
    return rows.order_by(F("project").asc(nulls_first=True), "name")


@prepared
def _lineups(*, digest: str) -> QuerySet[Lineup, tuple[str]]:
    return Lineup.objects.filter(digest=digest).values_list("digest")
