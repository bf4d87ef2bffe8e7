"""Sending a work order to a role, once: a result that is already stored is returned as it is."""

from dataclasses import replace
from functools import partial

from django.db.models import QuerySet

from projects.access import ENGINE
from projects.errors import Refusal
from projects.events import record
from projects.roles import Role
from projects.sql.prepared import prepared
from projects.sql.statements import insert
from runs.bridge import bridge
from runs.engine.envelopes import helping
from runs.engine.envelopes.journal import Journal
from runs.engine.envelopes.order import Order
from runs.engine.envelopes.prompt import build_prompt
from runs.engine.envelopes.role_loop import carry_out
from runs.models import Entry, Envelope
from runs.protocol.endings import Failed, Reason
from runs.protocol.payload import Payload
from runs.protocol.routing import handshake
from runs.protocol.steps import dump_step
from runs.stretch import Stretch
from runs.stretch.claims import claimed
from runs.tools.base import Desk
from runs.tools.closing import GiveUp


async def dispatch(stretch: Stretch, order: Order) -> Envelope:
    """Try each able role by priority. Raises `Failed` if one gives up or all of them fail."""
    failure = Failed(Reason.ROLE_FAILED, f"No role is free to take the intent {order.intent!r}.")
    payload = await bridge(order.payload)
    for role in handshake(order.roles, payload.needed):
        journal = await bridge(_find_or_open, stretch, order, role, payload.only(role.input_fields))
        envelope = journal.envelope
        if envelope.status == Envelope.Status.OPEN:
            await carry_out(journal, role, partial(_get_help, stretch, envelope))
        if envelope.closed_with == GiveUp.name:
            raise Failed(Reason.GAVE_UP, f"The {role.name} gave up: {envelope.result['reason']}")
        if envelope.status == Envelope.Status.DONE:
            return envelope
        reason = f"The {role.name} could not finish. {envelope.result['reason']}"
        failure = Failed(Reason(envelope.closed_with), reason)
        # The next role starts where this one did. On a worker that took the run over, the order
        # names the task's stored draft, which holds this one's unfinished files.
        order = replace(order, tree=journal.prompt.tree or order.tree)
    raise failure


async def _get_help(
    stretch: Stretch, asker: Envelope, desk: Desk, target: str, question: str
) -> str:
    order = await helping.order_for(asker, desk, target, question)
    try:
        return helping.answer_in(await dispatch(stretch, order))
    except Failed as failure:
        raise Refusal(failure.reason) from None


def _find_or_open(stretch: Stretch, order: Order, role: Role, payload: Payload) -> Journal:
    run = stretch.run
    place = order.place._asdict()
    for stored in _envelopes(run=run.pk, role=role.name, **place):
        return Journal(stretch, stored, list(stored.entries.all()))
    prompt = build_prompt(stretch, role, payload, order.tree)
    with claimed(run) as project:
        envelope = Envelope(
            run=run,
            **place,
            role=role.name,
            sender=order.sender,
            intent=order.intent,
            payload=payload.model_dump(exclude_defaults=True),
            provenance=[*order.provenance, role.name],
            deadline=role.deadline,
            tree=order.tree,
        )
        entry = insert(Entry(envelope=insert(envelope), position=0, step=dump_step(prompt)))
        about = {"envelope": envelope.pk, "role": role.name, "intent": order.intent}
        record(project, ENGINE, "envelope.sent", run.pk, [entry], **about, **place)
    return Journal(stretch, envelope, [entry])


@prepared
def _envelopes(**place: object) -> QuerySet[Envelope]:
    return Envelope.objects.filter(**place)
