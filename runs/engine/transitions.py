"""A task's changes of state. Each is one write under the worker's claim."""

from django.utils import timezone

from projects.access import ENGINE, Actor
from projects.events import record
from projects.models import ActorType, Project
from projects.sql.statements import save, update
from projects.text import clip, shorten, storable
from runs.models import Run, Task
from runs.protocol.endings import Reason, Rejected
from runs.state.lifecycle import fail

MAX_REWORKS = 3


def begin(project: Project, run: Run, task: Task) -> None:
    task.status, task.base, task.draft = Task.Status.WORKING, run.merged, run.merged
    save(task)
    record(project, ENGINE, "task.started", run.pk, task=task.number, goal=shorten(task.goal, 200))


def accept(project: Project, run: Run, task: Task, reviews: list[Task], merged: str) -> None:
    # From here on, base to draft is just what this task added to the run, so it can be reopened.
    task.base, task.draft = run.merged, merged
    update(run, merged=merged)
    for each in (task, *reviews):
        each.status, each.accepted_at = Task.Status.ACCEPTED, timezone.now()
        save(each)
    record(project, ENGINE, "task.accepted", run.pk, task=task.number)


def send_back(
    project: Project, run: Run, task: Task, rejection: Rejected, *, counted: bool = True
) -> None:
    """Start the task's next attempt, or fail the run if it has no rework left."""
    if task.status == Task.Status.ACCEPTED:
        merged = task.base if task.produces else run.merged
        update(run, merged=merged, result_approved=False, proof={}, assurance="", reply="")
        run.tasks.filter(reviews=task.number).update(status=Task.Status.PENDING, accepted_at=None)
    task.status, task.accepted_at = Task.Status.WORKING, None
    task.sender, task.findings = rejection.by, storable(clip(rejection.findings, 12_000))
    if counted and task.reworks == MAX_REWORKS:
        save(task)
        reason = f"Task {task.number} was still rejected after {MAX_REWORKS} reworks."
        if rejection.code == Reason.NO_CHANGE:
            reason = f"Task {task.number} changed no file."
        reason = f"{reason} Last findings:\n{clip(task.findings, 2000)}"
        fail(project, run, rejection.code, reason)
        return
    task.attempt += 1
    if counted:
        task.reworks += 1
    save(task)
    about = {"task": task.number, "rework": task.reworks if counted else 0}
    is_role = run.envelopes.filter(role=rejection.by).exists()
    by = Actor(rejection.by, "engine", acts_as=ActorType.ROLE if is_role else ActorType.SYSTEM)
    # Findings open with their cause. Output follows, which the evidence and the task keep.
    cause = shorten(task.findings.strip().partition("\n")[0], 400)
    record(project, by, "task.returned", run.pk, **about, findings=cause)


def merged_last(plan: list[Task]) -> Task:
    """The task to reopen when the run's work as a whole is turned down."""
    accepted = [task for task in plan if task.accepted_at and task.reviews is None]
    return max(accepted, key=lambda task: (task.produces, task.accepted_at))
