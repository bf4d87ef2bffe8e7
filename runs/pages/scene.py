"""What a run's page shows. Each piece is read only if a template that is rendered asks for it."""

from collections.abc import Iterable
from functools import cached_property

from django.db.models import QuerySet

from projects.budget import Budget
from projects.models import Event, Project, Revision
from projects.pages.changes import ShownDiff, shown_changes
from projects.workspace.store import Store
from runs.bill import Bill, bill_of
from runs.drafts import draft_of
from runs.models import Envelope, Evidence, Run, Task
from runs.pages.texts import ShownText, shown_texts
from runs.progress import Line, describe
from runs.protocol.proof import Proof


def lines_of(events: Iterable[Event]) -> list[tuple[Event, Line]]:
    return [(event, line) for event in events if (line := describe(event))]


def waiting_run(project: Project) -> Run | None:
    return project.runs.filter(status=Run.Status.WAITING).first()


class Scene:
    def __init__(self, run: Run) -> None:
        self.run, self.store = run, Store(run.project_id)

    def events(self) -> QuerySet[Event]:
        """Up to the moment when the run was read. What follows is left to the next push."""
        project = self.run.project
        return project.events.filter(run_id=self.run.pk, number__lte=project.last_event)

    @property
    def at_rest(self) -> bool:
        return self.run.ended or self.run.status == Run.Status.WAITING

    @cached_property
    def ahead(self) -> Run | None:
        return self.run.project.runs.filter(status__in=Run.ACTIVE).first()

    @cached_property
    def next_run(self) -> Run | None:
        return self.run.project.runs.filter(number=self.run.number + 1).first()

    @cached_property
    def revision(self) -> Revision | None:
        return self.run.project.revisions.filter(commit=self.run.revision).first()

    @cached_property
    def ended_by(self) -> str | None:
        return self.events().filter(kind="run.ended").values_list("actor", flat=True).first()

    @cached_property
    def proof(self) -> Proof:
        return self.run.proven

    @cached_property
    def bill(self) -> Bill:
        return bill_of(self.run.pk)

    @property
    def spent(self) -> Budget:
        return self.bill.against(self.run.budget)

    @cached_property
    def tasks(self) -> list[Task]:
        return list(self.run.tasks.all())

    @cached_property
    def plan(self) -> list[tuple[Task, str]]:
        """Each task with its state. Work is in review if a review was sent after it last was."""
        sent = {envelope.task_number: envelope.pk for envelope in self.envelopes}
        reviewing = {
            task.number: task.reviews
            for task in self.tasks
            if task.reviews and sent.get(task.number, 0) > sent.get(task.reviews, 0)
        }
        rows = []
        for task in self.tasks:
            state = task.status
            if state == Task.Status.PENDING and task.number in reviewing:
                state = Task.Status.WORKING
            if state == Task.Status.WORKING and self.at_rest:
                state = "unfinished" if self.run.ended else "paused"
            elif state == Task.Status.WORKING and task.number in reviewing.values():
                state = "in_review"
            rows.append((task, state))
        return rows

    @cached_property
    def envelopes(self) -> list[Envelope]:
        return list(self.run.envelopes.defer("payload", "result"))

    @cached_property
    def draft(self) -> str:
        return draft_of(self.run, self.store)

    @cached_property
    def changes(self) -> list[ShownDiff]:
        return shown_changes(self.store, self.run.base, self.draft)

    @cached_property
    def texts(self) -> list[ShownText]:
        """Beside code, a README is not the result."""
        return [] if self.proof.functions else shown_texts(self.store, self.run.base, self.draft)

    @cached_property
    def evidence(self) -> dict[str, list[Evidence]]:
        """The checks of each task's last judged attempt, and those of earlier attempts."""
        rows = list(self.run.evidence.exclude(purpose=Evidence.Purpose.CONTROL))
        last = {row.task_number: row.attempt for row in rows}
        return {
            "latest": [row for row in rows if row.attempt == last[row.task_number]],
            "earlier": [row for row in rows if row.attempt != last[row.task_number]],
        }

    def controls(self) -> QuerySet[Evidence]:
        return self.run.evidence.filter(purpose=Evidence.Purpose.CONTROL)
