"""One role asking another for help. The answer returns to the asker, and nothing else does."""

from functools import partial

from projects.errors import Refusal
from projects.text import clip
from runs.bridge import bridge
from runs.engine.envelopes.dispatch import Order, Place, dispatch, payload_for
from runs.models import Envelope
from runs.protocol.endings import Failed
from runs.protocol.results import Delivery, Verdict
from runs.protocol.routing import MAX_HELPS, intents, resolve
from runs.stretch import Stretch
from runs.tools.base import Desk


async def ask_for_help(
    stretch: Stretch, asker: Envelope, desk: Desk, target: str, question: str
) -> str:
    intent, roles = resolve(stretch.registry, target)
    if not roles:
        offered = ", ".join(intents(stretch.registry))
        raise Refusal(f"endpoint_unresolved: no role can do {target!r}. Use one of: {offered}.")
    if not (roles := [role for role in roles if role.name not in asker.provenance]):
        raise Refusal(f"cycle_warning: each role that can do {intent} has had this work already.")
    asked = stretch.run.envelopes.filter(helps__startswith=f"{asker.pk}.").exclude(helps=desk.place)
    if await bridge(asked.values("helps").distinct().count) >= MAX_HELPS:
        raise Refusal(f"You have asked for help {MAX_HELPS} times, which is the limit.")

    goal = f"The {asker.role} asks for your help. Only your closing words reach it:\n{question}"
    brief = partial(payload_for, stretch.run, goal=goal, attachments=desk.payload.attachments)
    place = Place(asker.task_number, asker.attempt, asker.turn, helps=desk.place)
    order = Order(roles, intent, asker.role, desk.tree, brief, place, asker.provenance)
    try:
        helper = await dispatch(stretch, order)
    except Failed as failure:
        raise Refusal(failure.reason) from None
    if "passed" in helper.result:
        verdict = Verdict(**helper.result)
        answer = f"{'Passed' if verdict.passed else 'Failed'}. {verdict.findings}"
    else:
        delivery = Delivery(**helper.result)
        facts = (f'- {fact.claim} ({fact.source}: "{fact.quote}")' for fact in delivery.facts)
        answer = "\n".join([delivery.conclusions, delivery.risks, *facts]).strip()
    return f"The {helper.role} answers (its edits were dropped):\n{clip(answer, 6000)}"
