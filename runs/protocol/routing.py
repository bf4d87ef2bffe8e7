"""Which role gets an envelope. Roles only suggest; these rules decide."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from projects.roles import Role
from runs.protocol.arguments import fold
from runs.protocol.proof import Todo

PLANNING = "plan"
MAX_CHAIN = 4
MAX_HELPS = 4
_HELP_SIGNAL = re.compile(r"[\[【〔]\s*[请請]求[协協]作\s*:\s*([\w-]+)\s*[\]】〕]")


def route(registry: Sequence[Role], intent: str, exclude: Collection[str] = ()) -> list[Role]:
    """The roles to try, in order."""
    able = [role for role in registry if intent in role.capabilities and role.name not in exclude]
    return sorted(able, key=lambda role: -role.priority)


def intents(registry: Sequence[Role]) -> dict[str, Role]:
    """Each intent that a task may have, with the role that gets it first."""
    names = {name for role in registry for name in role.capabilities} - {PLANNING}
    return {name: route(registry, name)[0] for name in sorted(names)}


def handshake(roles: Sequence[Role], needed: int) -> list[Role]:
    """Those that can take a payload of which `needed` characters cannot be cut.

    If none can, the person's words still have to reach someone, so all stay in.
    """
    return [role for role in roles if role.max_payload_size >= needed] or list(roles)


def resolve(registry: Sequence[Role], suggested: str) -> tuple[str, list[Role]]:
    """The intent that a role means by an intent or a role's name, and who could take it."""
    offered = intents(registry)
    for intent in offered:
        if fold(intent) == fold(suggested):
            return intent, route(registry, intent)
    for role in registry:
        if fold(role.name) == fold(suggested) and role.capabilities[0] in offered:
            return role.capabilities[0], [role]
    return suggested, []


def next_link(
    registry: Sequence[Role], suggested: str, provenance: Sequence[str], planned: Collection[str]
) -> tuple[str, list[Role]] | Todo | None:
    """Where a delivery's `next_intent` leads: on, to a dead end, or simply to its review."""
    intent, roles = resolve(registry, suggested)
    if fold(suggested) in ("", "none", "null", "na") or intent in planned:
        return None
    if not roles:
        return Todo(warning="endpoint_unresolved", intent=suggested[:100])
    if not roles[0].produces:
        return None
    free = [role for role in roles if role.name not in provenance]
    if not free or len(provenance) >= MAX_CHAIN:
        return Todo(warning="cycle_warning", intent=intent)
    return intent, free


def help_signal(text: str) -> str:
    """Whom a reply's own text asks for help, as in `[请求协作:tester]`. Code is only quoted."""
    prose = re.sub(r"```.*?(?:```|\Z)|`[^`\n]*`", "", text, flags=re.DOTALL)
    match = _HELP_SIGNAL.search(unicodedata.normalize("NFKC", prose))
    return match[1] if match else ""
