"""How a person steers a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import QuerySet
from procrastinate.contrib.django import app

from projects.access import Actor, Level, Reach, changing, require
from projects.errors import Conflict, checked_text
from projects.events import record
from projects.models import Project
from projects.operations.revisions import move_head
from projects.operations.rows import missing
from projects.sql.prepared import prepared
from projects.sql.statements import update
from projects.text import shorten
from projects.workspace.merge import CONFLICT_MARKER, merge
from projects.workspace.store import Store
from runs.models import Message, Run
from runs.state import lifecycle
from runs.state.drafts import draft_of
from runs.state.pushes import push_result


def get_run(actor: Actor, run_id: UUID) -> Run:
    if not (found := _runs(Reach.of(actor), run=run_id)):
        raise missing(Run)
    return found[0]


@prepared
def _runs(reach: Reach, *, run: UUID) -> QuerySet[Run]:
    runs = Run.objects.filter(pk=run, project__in=reach.projects())
    return runs.select_related("project", "endpoint")


def cancel_run(actor: Actor, run: Run) -> Run:
    with steering(actor, run) as project:
        if run.status == Run.Status.CANCELLED:
            return run
        refuse_if_ended(run)
        if run.status == Run.Status.RUNNING and run.job_id:
            app.job_manager.cancel_job_by_id(run.job_id, abort=True, delete_job=True)
        lifecycle.end(project, run, Run.Status.CANCELLED, actor)
    return run


def send_message(actor: Actor, run: Run, text: str) -> Message:
    """Answer the run's question, send its plan or result back, or speak to it as it works."""
    checked_text(text, "message", 20_000)
    with steering(actor, run) as project:
        refuse_if_ended(run)
        message = run.messages.create(
            author=actor.name, text=text, question=run.question, asked_at=run.asked_at
        )
        update(run, last_message=message.pk)
        record(project, actor, "run.message", run.pk, text=text, waiting_for=run.waiting_for)
        if run.status == Run.Status.WAITING and run.waiting_for != Run.WaitingFor.BUDGET:
            lifecycle.hand_to_worker(run)
    return message


def approve_run(actor: Actor, run: Run, *, wait_id: int | None = None) -> Run:
    """`wait_id` is the one that the person saw, so that nothing newer is approved."""
    with steering(actor, run) as project:
        if run.waiting_for not in (Run.WaitingFor.PLAN, Run.WaitingFor.RESULT):
            raise Conflict("This run is not waiting for approval.")
        if wait_id is not None and wait_id != run.wait_id:
            raise Conflict(
                "The run has moved on since you saw it. Look at it again before you approve."
            )
        update(run, **{f"{run.waiting_for}_approved": True})
        record(project, actor, "run.approved", run.pk, what=run.waiting_for)
        lifecycle.hand_to_worker(run)
    return run


def adopt_draft(actor: Actor, run: Run) -> Run:
    """Make an unaccepted draft the head, on this person's authority. The run stays as it ended."""
    require(actor, run.project, Level.EDITOR)
    store = Store(run.project_id)
    while True:
        run.refresh_from_db()
        if not run.ended or run.succeeded or run.adopted_by:
            raise Conflict("Only the draft of a failed or cancelled run can be adopted, once.")
        head = run.project.tree
        tree = _adopted_tree(run, store, head)
        with steering(actor, run) as project:
            if project.tree == head and not run.adopted_by:  # Or else merge again, unlocked.
                subject = shorten(f"Adopt the draft of run {run.number}: {run.request}", 72)
                move_head(project, actor, tree, f"{subject}\n\nNot accepted by the gate.", run.pk)
                update(run, adopted_by=actor.name, revision=project.head)
                push_result(project, run)
                record(project, actor, "run.adopted", run.pk, commit=project.head)
                return run


def _adopted_tree(run: Run, store: Store, head: str) -> str:
    tree, conflicts = merge(store, run.base, head, draft_of(run, store)) if run.base else (head, [])
    _, changed = store.versions(store.changes(head, tree))
    if stuck := {*conflicts, *(path for path, data in changed.items() if CONFLICT_MARKER in data)}:
        raise Conflict(f"The draft has conflicts in {', '.join(sorted(stuck))}. Continue the run.")
    if tree == head:
        raise Conflict("This run's draft changes nothing.")
    return tree


@contextmanager
def steering(actor: Actor, run: Run) -> Iterator[Project]:
    with changing(actor, run.project) as project:
        run.refresh_from_db()
        yield project


def refuse_if_ended(run: Run) -> None:
    if run.ended:
        raise Conflict(f"This run has already ended: it is {run.status}.")
