"""Sending a work order to a role, once: a result that is already stored is returned as it is."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from projects.access import ENGINE
from projects.events import record
from projects.roles import Role
from runs.bridge import bridge
from runs.engine.journal import Journal
from runs.engine.prompt import build_prompt
from runs.engine.role_loop import carry_out
from runs.lifecycle import claimed
from runs.models import Entry, Envelope, Run
from runs.protocol.endings import Failed, Reason
from runs.protocol.payload import Payload
from runs.protocol.routing import route
from runs.protocol.steps import dump_step
from runs.stretch import Stretch
from runs.tools.closing import GiveUp


@dataclass(frozen=True)
class Order:
    task_number: int
    attempt: int
    intent: str
    sender: str
    tree: str
    payload: Callable[[], Payload]  # Called only if the envelope is new.
    provenance: Sequence[str] = ()  # The roles that the work has been through; none gets it again.
    turn: int = 0


async def dispatch(stretch: Stretch, order: Order) -> Envelope:
    """Try each able role by priority. Raises `Failed` if one gives up or all of them fail."""
    failure = Failed(Reason.ROLE_FAILED, f"No role is free to take the intent {order.intent!r}.")
    for role in route(stretch.registry, order.intent, exclude=order.provenance):
        journal = await bridge(_find_or_open, stretch, order, role)
        envelope = journal.envelope
        if envelope.status == Envelope.Status.OPEN:
            await carry_out(journal, role)
        if envelope.closed_with == GiveUp.name:
            raise Failed(Reason.GAVE_UP, f"The {role.name} gave up: {envelope.result['reason']}")
        if envelope.status == Envelope.Status.DONE:
            return envelope
        reason = f"The {role.name} could not finish. {envelope.result['reason']}"
        failure = Failed(Reason(envelope.closed_with), reason)
    raise failure


def payload_for(run: Run, **parts: str) -> Payload:
    """The parts that every envelope of this run has, and the given ones."""
    inputs = json.dumps(run.inputs, ensure_ascii=False) if run.inputs else ""
    return Payload(earlier=run.earlier, request=run.request, inputs=inputs, **parts)


def _find_or_open(stretch: Stretch, order: Order, role: Role) -> Journal:
    run = stretch.run
    place = {"task_number": order.task_number, "attempt": order.attempt, "turn": order.turn}
    if envelope := run.envelopes.filter(role=role.name, **place).first():
        return Journal(stretch, envelope, list(envelope.entries.all()))
    payload = order.payload()
    prompt = build_prompt(stretch, role, payload, order.tree)
    with claimed(run) as project:
        envelope = run.envelopes.create(
            **place,
            role=role.name,
            sender=order.sender,
            intent=order.intent,
            payload=payload.model_dump(exclude_defaults=True),
            provenance=[*order.provenance, role.name],
            deadline=role.deadline,
            tree=order.tree,
        )
        entry = Entry.objects.create(envelope=envelope, position=0, step=dump_step(prompt))
        about = {"envelope": envelope.pk, "role": role.name, "intent": order.intent}
        record(project, ENGINE, "envelope.sent", run.pk, **about, **place)
    return Journal(stretch, envelope, [entry])
