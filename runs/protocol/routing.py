"""Which role gets an envelope."""

from collections.abc import Collection, Sequence

from projects.roles import Role

PLANNING = "plan"


def route(registry: Sequence[Role], intent: str, exclude: Collection[str] = ()) -> list[Role]:
    """The roles to try, in order."""
    able = [role for role in registry if intent in role.capabilities and role.name not in exclude]
    return sorted(able, key=lambda role: -role.priority)


def intents(registry: Sequence[Role]) -> dict[str, Role]:
    """Each intent that a task may have, with the role that gets it first."""
    names = {name for role in registry for name in role.capabilities} - {PLANNING}
    return {name: route(registry, name)[0] for name in sorted(names)}
