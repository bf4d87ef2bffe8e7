"""What the orchestrator asks for. Each role that tries an order gets an envelope of its own."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from projects.roles import Role
from projects.text import storable
from runs.models import Run
from runs.protocol.payload import Payload


class Place(NamedTuple):
    """Where an envelope stands in its run. It is the same on every worker."""

    task_number: int
    attempt: int
    turn: int = 0
    helps: str = ""


@dataclass(frozen=True, kw_only=True)
class Order:
    roles: Sequence[Role]  # Who may take it, in order.
    intent: str
    sender: str
    tree: str
    payload: Callable[[], Payload]
    place: Place
    provenance: Sequence[str] = ()  # The roles that the work has been through.


def payload_for(run: Run, **parts: str) -> Payload:
    """The parts that every envelope of this run has, and the given ones."""
    inputs = json.dumps(run.inputs, ensure_ascii=False) if run.inputs else ""
    parts = {"attachments": "\n".join(run.attachments), **parts}
    parts = {name: storable(text) for name, text in parts.items()}  # A diff can hold a NUL.
    return Payload(earlier=run.earlier, request=run.request, inputs=inputs, **parts)
