"""One task: produce, check, review and merge, with rework until it is accepted."""

from functools import partial

from projects.workspace.merge import merge
from runs.bridge import bridge
from runs.engine import briefs, transitions
from runs.engine.dispatch import Order, dispatch
from runs.engine.review import review_work
from runs.gate.gate import open_gate
from runs.lifecycle import StaleClaim
from runs.models import Task
from runs.protocol.endings import Rejected
from runs.protocol.results import Delivery, Verdict
from runs.stretch import Stretch


async def complete(stretch: Stretch, task: Task, plan: list[Task]) -> None:
    if task.status == Task.Status.PENDING:
        await stretch.write(transitions.begin, stretch.run, task)
    while task.status != Task.Status.ACCEPTED:
        try:
            await (_attempt if task.produces else _give_opinion)(stretch, task, plan)
        except Rejected as rejection:
            await stretch.write(transitions.send_back, stretch.run, task, rejection)
            if stretch.run.ended:
                raise StaleClaim from None  # It stops the other tasks at once.


async def _attempt(stretch: Stretch, task: Task, plan: list[Task]) -> None:
    produced = await dispatch(stretch, _order(stretch, task, plan))
    delivery = Delivery(**produced.result)
    delivery.outdates = sorted({*delivery.outdates, *task.delivery.get("outdates", ())})
    task.draft, task.delivery, task.handoff = produced.tree, delivery.model_dump(), produced.handoff

    reviews = [other for other in plan if other.reviews == task.number]
    async with open_gate(stretch, task) as gate:
        await gate.check_delivery(delivery)
        await gate.check_nothing_broke(task.draft, retired=delivery.outdates)
        # The request's checks bind the final result, so they wait for the last task.
        others = [other for other in plan if other.produces and other is not task]
        last = task.base == stretch.run.merged and all(other.accepted_at for other in others)
        if last:
            await gate.check_request(task.draft)
        proof = await review_work(stretch, gate, task, reviews, produced, last=last)
    task.proof = proof.model_dump()

    async with stretch.merging:
        accepted = stretch.run.merged
        merged = await bridge(merge, stretch.store, task.base, accepted, task.draft)
        if merged.conflicts:
            task.base, task.draft = accepted, merged.tree
            raise briefs.conflict(merged.conflicts)
        await stretch.write(transitions.accept, stretch.run, task, reviews, merged.tree)


async def _give_opinion(stretch: Stretch, task: Task, plan: list[Task]) -> None:
    """A review of no task. Its findings are its result, and its edits are dropped."""
    envelope = await dispatch(stretch, _order(stretch, task, plan))
    task.delivery = {"conclusions": Verdict(**envelope.result).findings or envelope.handoff}
    task.handoff = envelope.handoff
    async with stretch.merging:
        await stretch.write(transitions.accept, stretch.run, task, [], stretch.run.merged)


def _order(stretch: Stretch, task: Task, plan: list[Task]) -> Order:
    brief = partial(briefs.for_task, stretch, task, plan)
    return Order(task.number, task.attempt, task.intent, task.sender, task.draft, brief)
