"""Reviews of a delivery, and the gate's test of what they offer as proof."""

from dataclasses import dataclass
from functools import partial

from projects.sql.statements import update
from runs.bridge import bridge
from runs.engine import briefs
from runs.engine.envelopes.dispatch import dispatch
from runs.engine.envelopes.order import Order, Place
from runs.gate.gate import Gate
from runs.gate.testfiles import agreed, with_tests_from
from runs.models import Envelope, Task
from runs.protocol.endings import Failed, Reason, Rejected
from runs.protocol.proof import Proof
from runs.protocol.results import Verdict
from runs.protocol.routing import route
from runs.stretch import Stretch

RETURNS = 2  # How often gaps go back to a reviewer.


@dataclass
class Panel:
    """The reviews of one attempt at a task."""

    stretch: Stretch
    gate: Gate
    task: Task
    plan: list[Task]
    reviews: list[Task]
    delivered: Envelope

    async def review(self, *, last: bool) -> Proof:
        """Raises `Rejected` if the producer has more to do, and `Failed` if nothing is proven."""
        stretch, task = self.stretch, self.task
        verdicts = [await self._ask(review) for review in self.reviews]
        # Gaps go to the reviewer who gave the most checks.
        prover = max(range(len(verdicts)), key=lambda index: len(verdicts[index].checks))
        for turn in range(1, RETURNS + 2):
            retired = agreed(task.delivery["outdates"], [verdict.retire for verdict in verdicts])
            await self.gate.check_nothing_broke(task.draft, retired)
            checks = [check for verdict in verdicts for check in verdict.checks]
            judgement = await self.gate.prove(checks, with_request=last)
            if not judgement.gaps or turn > RETURNS:
                break
            before = (task.draft, verdicts[prover].checks)
            gaps = briefs.gaps(judgement.gaps, verdicts[prover])
            verdicts[prover] = await self._ask(self.reviews[prover], turn, gaps)
            if (task.draft, verdicts[prover].checks) == before:
                break  # It has nothing to add, so asking again would only cost tokens.
        if judgement.unproven:
            await stretch.write(lambda _: update(stretch.run, proof=judgement.proof.model_dump()))
            raise Failed(Reason.UNPROVEN, judgement.unproven)
        return judgement.proof

    async def _ask(self, review: Task, turn: int = 0, gaps: str = "") -> Verdict:
        """A passing verdict. The reviewer's tests join the draft, whatever its verdict is."""
        stretch, task, intent = self.stretch, self.task, self._intent_of(review)
        order = Order(
            roles=route(stretch.registry, intent, exclude=task.producers),
            intent=intent,
            sender="gate" if turn else self.delivered.role,
            tree=task.draft,
            payload=partial(briefs.for_review, stretch, task, review, self.plan, gaps),
            place=Place(review.number, task.attempt, turn),
            provenance=self.delivered.provenance,
        )
        envelope = await dispatch(stretch, order)
        verdict, review.handoff = Verdict(**envelope.result), envelope.handoff
        task.draft = await bridge(with_tests_from, stretch.store, task.draft, envelope.tree)
        if not verdict.passed:
            output = await self.gate.failures_of(verdict.checks, task.draft)
            raise Rejected(envelope.role, f"{verdict.findings}\n\n{output}".strip())
        return verdict

    def _intent_of(self, review: Task) -> str:
        """Work that was passed on is reviewed as its last producer's work is."""
        if self.task.last_intent == self.task.intent or review is not self.reviews[0]:
            return review.intent
        producer = next(role for role in self.stretch.registry if role.name == self.delivered.role)
        return producer.review_intent
