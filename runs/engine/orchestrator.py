"""A run, from top to bottom.

Every step starts from stored state and ends in one write, so any worker can call `carry` on a
run at any point and do only what is left.
"""

import asyncio

from projects.models import Project
from runs.bridge import bridge
from runs.engine import finish, planning, tasks
from runs.engine.rebase import follow_head
from runs.engine.upstream import catch_up
from runs.models import Run, Task, plan_of
from runs.protocol.endings import Failed, Pause, Question, Reason
from runs.sandbox import SandboxError
from runs.state import lifecycle
from runs.stretch import Stretch, together


async def carry(stretch: Stretch) -> None:
    """Returns when the run has ended, or waits for a person."""
    run = stretch.run
    try:
        if run.awaits_upstream:
            await catch_up(stretch)
        if run.continues_id and not await bridge(run.envelopes.exists):
            await follow_head(stretch)
        while run.status == Run.Status.RUNNING:
            plan = await bridge(plan_of, run=run.pk)
            if not plan:
                await planning.make_plan(stretch)
            elif not run.plan_approved:
                await stretch.write(planning.seek_approval, run)
            elif any(task.status != Task.Status.ACCEPTED for task in plan):
                await _work(stretch, plan)
            else:
                await finish.conclude(stretch, plan)
    except Pause as pause:
        await stretch.write(_wait, stretch, pause)
    except Failed as failure:
        await stretch.write(lifecycle.fail, run, failure.code, failure.reason)
    except SandboxError as error:
        await stretch.write(lifecycle.fail, run, Reason.SANDBOX_ERROR, str(error))


def _wait(project: Project, stretch: Stretch, pause: Pause) -> None:
    run = stretch.run
    if isinstance(pause, Question):
        lifecycle.wait(project, run, Run.WaitingFor.ANSWER, pause.text, pause.asked_at)
    elif stretch.budget_used < 1:  # It was raised while the last calls were finishing.
        lifecycle.hand_to_worker(run)
    else:
        lifecycle.wait(project, run, Run.WaitingFor.BUDGET)


async def _work(stretch: Stretch, plan: list[Task]) -> None:
    """Each task starts as soon as those that it depends on are accepted."""
    stopped = {task.number: asyncio.Event() for task in plan}

    async def when_ready(task: Task) -> None:
        for number in task.depends_on:
            await stopped[number].wait()
        try:
            if task.status != Task.Status.ACCEPTED and not stretch.pause:
                await tasks.complete(stretch, task, plan)
        except Pause as pause:
            # The other tasks finish the calls that they have paid for, and then stop too.
            stretch.pause = stretch.pause or pause
        stopped[task.number].set()

    await together(when_ready(task) for task in plan if task.reviews is None)
    if stretch.pause:
        raise stretch.pause
