"""A worker's claim on a run, which each of its writes is checked against."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from uuid import UUID

from django.db import DataError
from django.db.models import QuerySet
from psycopg.errors import DivisionByZero

from projects.access import locked
from projects.errors import NotFound
from projects.models import Project
from projects.sql.prepared import prepared
from projects.sql.statements import Clause, at_once
from runs.models import Run

# A statement that has waited for a lock reads anew only the rows that it locks, so the run is
# locked too, after its project as everywhere.
_HOLD = """
    SELECT run.last_message, run.budget_unit, run.budget_amount
    FROM projects_project project JOIN runs_run run ON run.project_id = project.id
    WHERE run.id = %s AND run.job_id = %s AND run.status = 'running' FOR NO KEY UPDATE
"""
# Plain SQL has no other way to fail when there is no row, which takes back every clause.
_HELD = """
    SELECT max(last_message), max(budget_unit), max(budget_amount), 1 / count(*) FROM claim
"""


class StaleClaim(Exception):
    """The run has ended, or was given to another worker."""


def held(run: UUID, job: int | None) -> QuerySet[Run]:
    """Finds the run only while this job's claim on it stands."""
    return Run.objects.filter(pk=run, job_id=job, status=Run.Status.RUNNING)


@contextmanager
def claimed(run: Run) -> Iterator[Project]:
    """The transaction for a worker's write. It also reads what people change meanwhile."""
    with ExitStack() as stack:
        try:
            project = stack.enter_context(locked(run.project_id))
        except NotFound:  # The project was deleted.
            raise StaleClaim from None
        if not (found := _news(run=run.pk, job=run.job_id)):
            raise StaleClaim
        _take_note(run, *found[0])
        yield project


def write_claimed(run: Run, clauses: Sequence[Clause]) -> None:
    """`claimed` in one round trip, for a write that needs to read nothing."""
    try:
        [(*news, _)] = at_once([Clause("claim", _HOLD, (run.pk, run.job_id)), *clauses], _HELD)
    except DataError as error:
        if isinstance(error.__cause__, DivisionByZero):
            raise StaleClaim from None
        raise
    _take_note(run, *news)


@prepared
def _news(*, run: UUID, job: int | None) -> QuerySet[Run, tuple[int, str, Decimal]]:
    return held(run, job).values_list("last_message", "budget_unit", "budget_amount")


def _take_note(run: Run, last_message: int, budget_unit: str, budget_amount: Decimal) -> None:
    run.last_message = max(run.last_message, last_message)  # Tasks' writes return in any order.
    run.budget_unit, run.budget_amount = budget_unit, budget_amount
