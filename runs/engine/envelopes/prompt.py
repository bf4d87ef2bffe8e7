"""An envelope's first messages, ordered from stable to volatile so that prefix caches hit."""

from collections import deque

from django.db.models import QuerySet
from django.utils import timezone

from projects.models import Rule
from projects.roles import Role
from projects.sql.prepared import prepared
from projects.text import clip, storable
from projects.workspace.store import FOLDER, Store
from runs.protocol.payload import Payload
from runs.protocol.routing import intents
from runs.protocol.steps import Prompt
from runs.state import memory
from runs.stretch import Stretch

OUTLINE_LIMIT = 1500
AGENTS_FILE_LIMIT = 12_000


def build_prompt(stretch: Stretch, role: Role, payload: Payload, tree: str) -> Prompt:
    run, store = stretch.run, stretch.store
    rules = _rules(project=run.project_id)
    texts = dict.fromkeys([*(rule.text for rule in rules), *run.rules])
    # From the head, not the draft: no role writes the rules of its own reviewer.
    agents_file = (store.read(run.base, "AGENTS.md") or b"").decode("utf-8-sig", "replace")
    system = {
        "Sandbox": stretch.shell.summary if "run" in role.tools else "",
        "Intents": _intents(stretch.registry, role),
        "Project rules": "\n".join(f"- {text}" for text in texts),
        "AGENTS.md": clip(agents_file, AGENTS_FILE_LIMIT),
    }
    unattended = " Nobody can answer questions: state your assumptions and go on."
    user = {
        "Today": f"{timezone.localdate():%A %Y-%m-%d}.{unattended if run.unattended else ''}",
        "Workspace": outline(store, tree),
        "Your memory of earlier runs": memory.window(run.project_id, role.name),
        **payload.sections(role.max_payload_size),
    }
    return Prompt(system=f"{role.prompt}\n\n{_join(system)}".strip(), user=_join(user), tree=tree)


@prepared
def _rules(*, project: int) -> QuerySet[Rule]:
    return Rule.objects.filter(project=project).order_by("id")


def outline(store: Store, tree: str) -> str:
    """Folder by folder from the top, until the limit. A line is a folder and what it holds."""
    lines: list[str] = []
    room = OUTLINE_LIMIT
    pending = deque([("./", tree)])
    while pending and room > 100:
        prefix, sha = pending.popleft()
        entries = sorted(store.entries(sha).items(), key=lambda e: (e[1].mode != FOLDER, e[0]))
        line, share = f"{prefix}:", room // 2 if pending else room * 3 // 4
        for shown, (name, entry) in enumerate(entries):
            if len(line) + len(name) > share:
                line += f" and {len(entries) - shown} more"
                break
            line += f" {name}{'/' if entry.mode == FOLDER else ''}"
            if entry.mode == FOLDER:
                pending.append((f"{prefix.removeprefix('./')}{name}/", entry.sha))
        lines.append(line if entries else "(empty)")
        room -= len(line) + 1
    return "\n".join(lines)


def _intents(registry: tuple[Role, ...], reader: Role) -> str:
    """What the other roles can do. A scheduler is also told how each one's work is reviewed."""
    offered, lines = intents(registry), []
    for role in registry:
        own = ", ".join(intent for intent, first in offered.items() if first.name == role.name)
        if own and "plan" in reader.tools:
            does = f"produces; review with {role.review_intent}" if role.produces else "reviews"
            lines.append(f"- {own} (the {role.name} {does})")
        elif own and "ask_for_help" in reader.tools and role.name != reader.name:
            lines.append(f"- {role.name}: {own}")
    return "\n".join(lines)


def _join(sections: dict[str, str]) -> str:
    return storable("\n\n".join(f"## {title}\n{text}" for title, text in sections.items() if text))
