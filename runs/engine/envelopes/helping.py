"""One role asking another for help. The answer returns to the asker, and nothing else does."""

from functools import partial

from projects.errors import Refusal
from projects.text import clip
from runs.bridge import bridge
from runs.engine.envelopes.order import Order, Place, payload_for
from runs.models import Envelope
from runs.protocol.results import Delivery, Verdict
from runs.protocol.routing import MAX_HELPS, intents, resolve
from runs.tools.base import Desk
from runs.tools.closing import GiveVerdict


async def order_for(asker: Envelope, desk: Desk, target: str, question: str) -> Order:
    """The handshake. `target` is an intent or a role's name. Raises `Refusal`."""
    intent, roles = resolve(desk.registry, target)
    if not roles:
        offered = ", ".join(intents(desk.registry))
        raise Refusal(f"endpoint_unresolved: no role can do {target!r}. Use one of: {offered}.")
    if not (roles := [role for role in roles if role.name not in asker.provenance]):
        raise Refusal(f"cycle_warning: each role that can do {intent} has had this work already.")
    asked = desk.run.envelopes.filter(helps__startswith=f"{asker.pk}.").exclude(helps=desk.step)
    if await bridge(asked.values("helps").distinct().count) >= MAX_HELPS:
        raise Refusal(f"You have asked for help {MAX_HELPS} times, which is the limit.")

    goal = f"The {asker.role} asks for your help. Only your closing words reach it:\n{question}"
    return Order(
        roles=roles,
        intent=intent,
        sender=asker.role,
        tree=desk.tree,
        payload=partial(payload_for, desk.run, goal=goal, attachments=desk.payload.attachments),
        place=Place(asker.task_number, asker.attempt, asker.turn, helps=desk.step),
        provenance=asker.provenance,
    )


def answer_in(helper: Envelope) -> str:
    if helper.closed_with == GiveVerdict.name:
        answer = str(Verdict(**helper.result))
    else:
        delivery = Delivery(**helper.result)
        facts = (f"- {fact}" for fact in delivery.facts)
        answer = "\n".join([delivery.conclusions, delivery.risks, *facts]).strip()
    return f"The {helper.role} answers (its edits were dropped):\n{clip(answer, 6000)}"
