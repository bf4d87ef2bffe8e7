"""Reviews of a delivery, and the gate's test of what they offer as proof."""

from functools import partial

from projects.sql.statements import update
from runs.bridge import bridge
from runs.engine import briefs
from runs.engine.envelopes.dispatch import Order, Place, dispatch
from runs.gate.gate import Gate
from runs.gate.testfiles import agreed, with_tests_from
from runs.models import Envelope, Task
from runs.protocol.endings import Failed, Reason, Rejected
from runs.protocol.proof import Proof
from runs.protocol.results import Verdict
from runs.protocol.routing import route
from runs.stretch import Stretch

RETURNS = 2


async def review_work(
    stretch: Stretch, gate: Gate, task: Task, plan: list[Task], produced: Envelope, *, last: bool
) -> Proof:
    """Raises `Rejected` if the producer has more to do, and `Failed` if nothing is proven."""

    reviews = [other for other in plan if other.reviews == task.number]
    producer = next(role for role in stretch.registry if role.name == produced.role)

    async def ask(review: Task, turn: int = 0, gaps: str = "") -> Verdict:
        # Work that was passed on is reviewed as its last producer's work is.
        passed_on = task.last_intent != task.intent and review is reviews[0]
        intent = producer.review_intent if passed_on else review.intent
        roles = route(stretch.registry, intent, exclude=task.producers)
        brief = partial(briefs.for_review, stretch, task, review, plan, gaps)
        sender = "gate" if turn else produced.role
        place = Place(review.number, task.attempt, turn)
        order = Order(roles, intent, sender, task.draft, brief, place, produced.provenance)
        envelope = await dispatch(stretch, order)
        verdict, review.handoff = Verdict(**envelope.result), envelope.handoff
        task.draft = await bridge(with_tests_from, stretch.store, task.draft, envelope.tree)
        if not verdict.passed:
            output = await gate.failures_of(verdict.checks, task.draft)
            raise Rejected(envelope.role, f"{verdict.findings}\n\n{output}".strip())
        return verdict

    verdicts = [await ask(review) for review in reviews]
    # Gaps go to the reviewer who gave the most checks.
    prover = max(range(len(reviews)), key=lambda index: len(verdicts[index].checks))
    for turn in range(1, RETURNS + 2):
        retired = agreed(task.delivery["outdates"], [v.retire for v in verdicts])
        await gate.check_nothing_broke(task.draft, retired)
        checks = [check for verdict in verdicts for check in verdict.checks]
        judgement = await gate.prove(checks, with_request=last)
        if not judgement.gaps or turn > RETURNS:
            break
        before = (task.draft, verdicts[prover].checks)
        findings = briefs.gaps(judgement.gaps, verdicts[prover])
        verdicts[prover] = await ask(reviews[prover], turn, findings)
        if (task.draft, verdicts[prover].checks) == before:
            break  # It has nothing to add, so asking again would only cost tokens.
    if judgement.unproven:
        await stretch.write(lambda _: update(stretch.run, proof=judgement.proof.model_dump()))
        raise Failed(Reason.UNPROVEN, judgement.unproven)
    return judgement.proof
