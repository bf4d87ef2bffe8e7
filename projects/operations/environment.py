"""The variables and the setup command that each of a project's commands gets."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import QuerySet

from projects.access import Actor, Level, changing
from projects.errors import Refusal, checked_text
from projects.events import record
from projects.models import CommandEnvironment, Project
from projects.secrets import seal, unseal
from projects.sql.prepared import prepared

MAX_VARIABLES = 100
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,99}")
# PATH leads to the packages, and the shell will not have the others set.
_RESERVED = re.compile(r"PATH|E?UID|PPID|SHELLOPTS|BASHOPTS|BASH_VERSINFO")


@dataclass(frozen=True)
class Environment:
    variables: dict[str, str]
    setup: str


def stored_environment(project_id: int) -> CommandEnvironment:
    found = _stored(project=project_id)
    return found[0] if found else CommandEnvironment(project_id=project_id)


@prepared
def _stored(*, project: int) -> QuerySet[CommandEnvironment]:
    return CommandEnvironment.objects.filter(project=project)


def unsealed_environment(project_id: int) -> Environment:
    stored = stored_environment(project_id)
    return Environment({name: unseal(stored.sealed[name]) for name in stored.names}, stored.setup)


def change_environment(
    actor: Actor,
    project: Project,
    *,
    variables: Mapping[str, str | None] | None = None,
    setup: str | None = None,
) -> CommandEnvironment:
    """Variables that are not named stay as they are. None removes one."""
    variables = variables or {}
    sealed = {n: _sealed(n, value) for n, value in variables.items() if value is not None}
    if setup is not None:
        setup = checked_text(setup, "setup command", 10_000, required=False)
        setup = setup.replace("\r\n", "\n").strip()
    with changing(actor, project, Level.OWNER) as project:
        stored = stored_environment(project.pk)
        for name in variables:
            if name in sealed:
                stored.sealed[name] = sealed[name]
                record(project, actor, "variable.set", name=name)
            elif stored.sealed.pop(name, None):
                record(project, actor, "variable.removed", name=name)
        if len(stored.sealed) > MAX_VARIABLES:
            raise Refusal(f"A project can have at most {MAX_VARIABLES} variables.")
        if setup is not None and setup != stored.setup:
            stored.setup = setup
            record(project, actor, "setup.changed")
        stored.save()
    return stored


def _sealed(name: str, value: str) -> str:
    if not _NAME.fullmatch(name):
        raise Refusal(
            "A variable's name has up to 100 letters, digits and underscores, "
            "and does not start with a digit."
        )
    if _RESERVED.fullmatch(name):
        raise Refusal(f"{name} is the sandbox's own. The setup command can add to PATH.")
    return seal(checked_text(value, f"value of {name}", 20_000, required=False))
