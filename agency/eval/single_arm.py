"""The single arm: one envelope through the role loop, with no plan, review or gate.

Workers carry runs only with the orchestrator, and `runs` cannot import this. So nothing that a
site stores or is sent can lead here. Even here the run ends as answered, never as delivered.
"""

from functools import partial
from pathlib import Path

from projects.access import ENGINE
from projects.models import Project
from projects.operations.revisions import move_head
from projects.roles import parse_role
from projects.sql.statements import update
from runs.engine.envelopes.dispatch import dispatch
from runs.engine.envelopes.order import Order, Place, payload_for
from runs.models import Envelope, Run
from runs.protocol.endings import Failed, OverBudget, Reason
from runs.state import lifecycle
from runs.stretch import Stretch

ROLE = parse_role(Path(__file__).with_name("single_arm.md").read_text(encoding="utf-8"))


async def carry_alone(stretch: Stretch) -> None:
    run, stretch.registry = stretch.run, (ROLE,)
    order = Order(
        roles=[ROLE],
        intent=ROLE.capabilities[0],
        sender="user",
        tree=run.base,
        payload=partial(payload_for, run),
        place=Place(task_number=1, attempt=1),
    )
    try:
        await stretch.write(_take_its_word, run, await dispatch(stretch, order))
    except OverBudget:
        await stretch.write(lifecycle.fail, run, Reason.BUDGET, f"It used up its {run.budget}.")
    except Failed as failure:
        await stretch.write(lifecycle.fail, run, failure.code, failure.reason)


def _take_its_word(project: Project, run: Run, envelope: Envelope) -> None:
    move_head(project, ENGINE, envelope.tree, "Unreviewed work of an evaluation", run.pk)
    reply = f"Not reviewed or checked: {envelope.result['conclusions']}"
    update(run, reply=reply, merged=envelope.tree, revision=project.head)
    lifecycle.end(project, run, Run.Status.ANSWERED)
