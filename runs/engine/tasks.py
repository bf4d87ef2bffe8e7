"""One task: produce, check, review and merge, with rework until it is accepted."""

from functools import partial

from projects.workspace.merge import merge
from runs.bridge import bridge
from runs.engine import briefs, transitions
from runs.engine.chain import produce
from runs.engine.envelopes.dispatch import dispatch
from runs.engine.envelopes.order import Order, Place
from runs.engine.review import Panel
from runs.gate.gate import open_gate
from runs.models import Task
from runs.protocol.endings import Rejected
from runs.protocol.results import Verdict
from runs.protocol.routing import route
from runs.stretch import Stretch
from runs.stretch.claims import StaleClaim


async def complete(stretch: Stretch, task: Task, plan: list[Task]) -> None:
    if task.status == Task.Status.PENDING:
        await stretch.write(transitions.begin, stretch.run, task)
    while task.status != Task.Status.ACCEPTED:
        try:
            if task.produces:
                await _attempt(stretch, task, plan)
            else:
                await _give_opinion(stretch, task, plan)
        except Rejected as rejection:
            await stretch.write(transitions.send_back, stretch.run, task, rejection)
            if stretch.run.ended:
                raise StaleClaim from None  # It stops the other tasks at once.


async def _attempt(stretch: Stretch, task: Task, plan: list[Task]) -> None:
    reviews = [other for other in plan if other.reviews == task.number]
    gate = await open_gate(stretch, task)
    produced = await produce(stretch, gate, task, plan)
    # What binds the run's final result waits for its last task.
    others = [other for other in plan if other.produces and other is not task]
    last = task.base == stretch.run.merged and all(other.accepted_at for other in others)
    gate.check_change(last=last)
    await gate.check_nothing_broke(task.draft, retired=task.delivery["outdates"])
    if last:
        await gate.check_request(task.draft)
    panel = Panel(stretch, gate, task, plan, reviews, produced.envelope)
    proof = await panel.review(last=last)
    proof.todos = produced.todos
    task.proof = proof.model_dump()
    await _merge(stretch, task, reviews)


async def _merge(stretch: Stretch, task: Task, reviews: list[Task]) -> None:
    async with stretch.merging:
        accepted = stretch.run.merged
        merged = await bridge(merge, stretch.store, task.base, accepted, task.draft)
        if merged.conflicts:
            task.base, task.draft = accepted, merged.tree
            raise briefs.conflict(merged.conflicts)
        await stretch.write(transitions.accept, stretch.run, task, reviews, merged.tree)


async def _give_opinion(stretch: Stretch, task: Task, plan: list[Task]) -> None:
    """A review of no task. Its findings are its result, and its edits are dropped."""
    order = Order(
        roles=route(stretch.registry, task.intent),
        intent=task.intent,
        sender=task.sender,
        tree=task.draft,
        payload=partial(briefs.for_task, stretch, task, plan),
        place=Place(task.number, task.attempt),
    )
    envelope = await dispatch(stretch, order)
    task.delivery = {"conclusions": Verdict(**envelope.result).findings or envelope.handoff}
    task.handoff = envelope.handoff
    async with stretch.merging:
        await stretch.write(transitions.accept, stretch.run, task, [], stretch.run.merged)
