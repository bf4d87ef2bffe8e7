"""Producing a task's draft: one envelope, or a short chain when roles pass the work on."""

from dataclasses import dataclass
from functools import partial

from projects.access import Actor
from projects.events import record_once
from projects.models import Project
from projects.sql.statements import update
from projects.text import shorten
from runs.engine import briefs
from runs.engine.envelopes.dispatch import dispatch
from runs.engine.envelopes.order import Order, Place
from runs.gate.gate import Gate
from runs.models import Envelope, Run, Task, Webhook
from runs.protocol.proof import Todo
from runs.protocol.results import Delivery
from runs.protocol.routing import next_link, route
from runs.stretch import Stretch
from runs.webhooks.queue import announce


@dataclass
class Produced:
    envelope: Envelope  # The chain's last.
    todos: list[Todo]


async def produce(stretch: Stretch, gate: Gate, task: Task, plan: list[Task]) -> Produced:
    """Leaves the draft, the delivery and the handoff on `task`. Raises `Rejected`."""
    # Rework goes to whoever had the work last, if that role is still there.
    intent = task.last_intent or task.intent
    had_it_last = task.producers[-1] if task.producers else None
    roles = sorted(route(stretch.registry, intent), key=lambda role: role.name != had_it_last)
    sender, provenance = task.sender, list[str]()
    planned = {other.intent for other in plan if other is not task}
    while True:
        order = Order(
            roles=roles,
            intent=intent,
            sender=sender,
            tree=task.draft,
            payload=partial(briefs.for_task, stretch, task, plan, passed_on=bool(provenance)),
            place=Place(task.number, task.attempt, turn=len(provenance)),
            provenance=provenance,
        )
        envelope = await dispatch(stretch, order)
        delivery = Delivery(**envelope.result)
        sender, provenance = envelope.role, envelope.provenance
        task.producers = [*(name for name in task.producers if name != sender), sender]
        task.draft, task.handoff, task.last_intent = envelope.tree, envelope.handoff, intent
        kept = await gate.check_delivery(delivery, Delivery.of(task.delivery))
        task.delivery = kept.model_dump()
        await stretch.write(_show, stretch.run, envelope, delivery)

        link = next_link(stretch.registry, delivery.next_intent, provenance, planned)
        if link is None:
            return Produced(envelope, [])
        if isinstance(link, Todo):
            link.note = shorten(delivery.next_step, 300)
            return Produced(envelope, [link])
        intent, roles = link


def _show(project: Project, run: Run, envelope: Envelope, delivery: Delivery) -> None:
    """A draft is a provisional result as soon as it is really there."""
    by = Actor(envelope.role, "engine")
    if record_once(project, by, "run.provisional", run.pk, envelope=envelope.pk):
        update(run, provisional=delivery.conclusions)
        announce(project, run, Webhook.Kind.PROVISIONAL)
