"""What a run's page shows. Each piece is read only if a template that is rendered asks for it."""

from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from django.db.models import BigIntegerField, Count, F, QuerySet, Value
from django.urls import reverse

from projects.budget import Budget
from projects.models import Event, Revision
from projects.pages.common.changes import ShownDiff, shown_changes
from projects.previews.entry import page_showing
from projects.workspace.store import Store
from runs.billing.bill import Bill, bill_of
from runs.models import Evidence, Run
from runs.pages.run.texts import ShownText, shown_texts
from runs.protocol.proof import Proof
from runs.state.drafts import draft_of

MOST_CHECKS = 6  # On the run's own page.
_ATTEMPTS = 100_000  # More than a task can have, so that a task and an attempt make one number.


class Checks(NamedTuple):
    latest: QuerySet[Evidence]
    latest_count: int
    earlier: QuerySet[Evidence]
    earlier_count: int

    @property
    def foremost(self) -> list[Evidence]:
        """Failures first, if there is not room for all."""
        rows = self.latest.order_by("passed", "-flaky", "id")[:MOST_CHECKS]
        return sorted(rows, key=lambda row: row.pk)

    @property
    def others(self) -> QuerySet[Evidence]:
        return self.latest.exclude(pk__in=[row.pk for row in self.foremost])

    @property
    def other_count(self) -> int:
        return max(self.latest_count - MOST_CHECKS, 0)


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
    def most_tokens(self) -> int:
        return max(part.tokens for part in self.bill.by_role.values())

    @cached_property
    def draft(self) -> str:
        return draft_of(self.run, self.store)

    @cached_property
    def changes(self) -> list[ShownDiff]:
        return shown_changes(self.store, self.run.base, self.draft)

    @property
    def preview_address(self) -> str:
        """Where to try the web page that the run made or changed, if it did."""
        page = page_showing(self.store, self.draft, (change.file.path for change in self.changes))
        return f"{reverse('run-files', args=[self.run.pk])}{quote(page)}?preview=1" if page else ""

    @cached_property
    def texts(self) -> list[ShownText]:
        """Beside code, a README is not the result."""
        return [] if self.proof.functions else shown_texts(self.store, self.run.base, self.draft)

    @cached_property
    def evidence(self) -> Checks:
        """Those of each task's last judged attempt, and those of earlier attempts."""
        rows = self.run.evidence.exclude(purpose=Evidence.Purpose.CONTROL)
        counts = (
            rows.values_list("task_number", "attempt").annotate(Count("pk")).order_by("attempt")
        )
        last = {task: (attempt, count) for task, attempt, count in counts}
        places = [task * _ATTEMPTS + attempt for task, (attempt, _) in last.items()]
        rows = rows.alias(
            place=F("task_number") * Value(_ATTEMPTS, BigIntegerField()) + F("attempt")
        )
        latest = sum(count for _, count in last.values())
        earlier = sum(count for *_, count in counts) - latest
        return Checks(
            rows.filter(place__in=places), latest, rows.exclude(place__in=places), earlier
        )

    def controls(self) -> QuerySet[Evidence]:
        return self.run.evidence.filter(purpose=Evidence.Purpose.CONTROL)
