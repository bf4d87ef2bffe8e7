"""The scheduler's turn: a direct reply, or a plan."""

from projects.access import ENGINE
from projects.events import record
from projects.models import Project
from projects.roles import Role
from projects.sql.statements import insert, update
from runs.engine.envelopes.dispatch import dispatch
from runs.engine.envelopes.order import Order, Place, payload_for
from runs.models import Run, Task
from runs.protocol.endings import Failed, Reason
from runs.protocol.payload import Payload
from runs.protocol.plan import direct_plan, prerequisites
from runs.protocol.results import Answer, Plan
from runs.protocol.routing import PLANNING, intents, route
from runs.state import lifecycle
from runs.stretch import Stretch
from runs.tools.closing import Respond


async def make_plan(stretch: Stretch) -> None:
    run = stretch.run
    if run.intent and not run.plans:
        if run.intent not in intents(stretch.registry):
            raise Failed(Reason.ROLE_FAILED, f"No role has the intent {run.intent!r} any longer.")
        await stretch.write(_save, run, direct_plan(run.intent, stretch.registry), stretch.registry)
        return

    def payload() -> Payload:
        last = run.envelopes.filter(task_number=0, helps="").last() if run.plans else None
        return payload_for(run, handoffs=f"Your last one, sent back: {last.result}" if last else "")

    order = Order(
        roles=route(stretch.registry, PLANNING),
        intent=PLANNING,
        sender="user",
        tree=run.base,
        payload=payload,
        place=Place(task_number=0, attempt=run.plans + 1),
    )
    envelope = await dispatch(stretch, order)
    if envelope.closed_with == Respond.name:
        await stretch.write(_answer, run, Answer(**envelope.result))
    else:
        await stretch.write(_save, run, Plan(**envelope.result), stretch.registry)


def seek_approval(project: Project, run: Run) -> None:
    if not project.approve_plan:
        update(run, plan_approved=True)
    elif lifecycle.has_unheard_message(run):
        _start_over(run)
    else:
        lifecycle.wait(project, run, Run.WaitingFor.PLAN)


def _answer(project: Project, run: Run, answer: Answer) -> None:
    if lifecycle.has_unheard_message(run):
        _start_over(run)
    else:
        update(run, reply=answer.text, rules=answer.rules)
        lifecycle.end(project, run, Run.Status.ANSWERED)


def _start_over(run: Run) -> None:
    run.tasks.all().delete()
    update(run, plans=run.plans + 1)


def _save(project: Project, run: Run, plan: Plan, registry: tuple[Role, ...]) -> None:
    roles = intents(registry)
    for task in plan.tasks:
        row = Task(
            run=run,
            number=task.id,
            depends_on=prerequisites(task, plan.tasks),
            produces=task.reviews is None and roles[task.intent].produces,
            **task.model_dump(include={"intent", "goal", "reviews", "refactor"}),
        )
        insert(row)
    update(run, rules=plan.rules, plan_approved=not project.approve_plan)
    record(project, ENGINE, "run.planned", run.pk, tasks=len(plan.tasks))
