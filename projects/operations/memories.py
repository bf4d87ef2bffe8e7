"""Correcting what a role remembers."""

from projects.access import Actor, changing
from projects.errors import checked_text
from projects.events import record
from projects.models import Memory, Project
from projects.operations.rows import get_row


def edit_memory(actor: Actor, project: Project, memory_id: int, *, text: str) -> Memory:
    text = checked_text(text, "memory", 1200).strip()
    with changing(actor, project) as project:
        memory = get_row(project.memories.all(), memory_id)
        memory.text = text
        memory.save()
        record(project, actor, "memory.changed", role=memory.role, text=text)
    return memory


def delete_memory(actor: Actor, project: Project, memory_id: int) -> None:
    with changing(actor, project) as project:
        memory = get_row(project.memories.all(), memory_id)
        memory.delete()
        record(project, actor, "memory.removed", role=memory.role)
