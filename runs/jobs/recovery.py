"""Finding work that nobody is doing. Procrastinate never retries a dead worker's job."""

import logging
import random
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

from django.conf import settings
from django.db import connection
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from procrastinate.contrib.django.models import ProcrastinateJob, ProcrastinateWorker

from projects.access import ENGINE, locked
from projects.events import record
from projects.models import Project, Proposal
from projects.operations.proposals import queue_trial, settle_trial
from projects.sql.prepared import prepared
from projects.sql.statements import query
from runs.models import Push, Run
from runs.protocol.endings import Reason
from runs.state import lifecycle, pushes

MAX_CRASHES = 5
_STOPPED = f"Its worker stopped {MAX_CRASHES} times."
Work = TypeVar("Work", Run, Push, Proposal)
log = logging.getLogger(__name__)


def live_workers() -> QuerySet[ProcrastinateWorker]:
    silence = timedelta(seconds=settings.AGENCY_WORKER_TIMEOUT)
    return ProcrastinateWorker.objects.filter(last_heartbeat__gt=Now() - silence)


def recover_lost_work(watching_since: float) -> None:
    if _database_just_came_back(watching_since):
        return
    _recover(Run, Run.Status.RUNNING, "project", _resume_run)
    _recover(Push, Push.Status.PENDING, "run__project", _resume_push)
    _recover(Proposal, Proposal.Status.TRYING, "project", _resume_trial)


def _database_just_came_back(watching_since: float) -> bool:
    """No worker could be heard while it was away, so each gets the usual time to speak again."""
    seconds = min(time.monotonic() - watching_since, settings.AGENCY_WORKER_TIMEOUT)
    [(is_new,)] = query("SELECT pg_postmaster_start_time() > now() - %s", timedelta(0, seconds))
    return bool(is_new)


def _recover(
    kind: type[Work], status: str, project_field: str, resume: Callable[[Project, Work], None]
) -> None:
    """Count a crash for each row whose job is dead, and `resume` it under its project's lock."""
    for key, project_id in _lost_keys(kind, status, project_field):
        try:
            with locked(project_id) as project:
                if work := _lost(kind, status).filter(pk=key).first():
                    _forget_job(work.job_id)
                    work.crashes += 1
                    work.save(update_fields=["crashes"])
                    resume(project, work)
        except Exception as error:  # Or one row would hold up all that come after it.
            log.warning(
                "Work in project %s was not resumed (%s).", project_id, type(error).__name__
            )


def _lost(kind: type[Work], status: str) -> QuerySet[Work]:
    return kind.objects.filter(status=status).exclude(job_id__in=_live_jobs())


@prepared
def _lost_keys(kind: type[Any], status: str, project_field: str) -> QuerySet[Any, tuple[Any, int]]:
    return _lost(kind, status).values_list("pk", project_field)


def _resume_run(project: Project, run: Run) -> None:
    log.warning("run=%s lost its worker", run.pk)
    if run.crashes < MAX_CRASHES:
        # Spread out, so that a run which kills workers does not take the same others along.
        lifecycle.hand_to_worker(run, delay=random.randint(0, 3 * (run.crashes - 1)))
        record(project, ENGINE, "run.resumed", run.pk, crashes=run.crashes)
    else:
        reason = (
            f"Its worker stopped {MAX_CRASHES} times at the same step. "
            f"The worker's log has the cause, under run={run.pk}."
        )
        lifecycle.fail(project, run, Reason.CRASHED, reason)


def _resume_push(project: Project, push: Push) -> None:
    if push.crashes < MAX_CRASHES:
        pushes.queue(push)
    else:
        pushes.settle(project, push, Push.Status.FAILED, _STOPPED)


def _resume_trial(project: Project, proposal: Proposal) -> None:
    if proposal.crashes < MAX_CRASHES:
        queue_trial(proposal)
    else:
        settle_trial(project, proposal, _STOPPED)


def _live_jobs() -> QuerySet[ProcrastinateJob, Any]:
    alive = Q(status="todo") | Q(status="doing", worker__in=live_workers())
    return ProcrastinateJob.objects.filter(alive).values("id")


def _forget_job(job_id: int | None) -> None:
    with connection.cursor() as cursor:  # Procrastinate's models are read-only.
        cursor.execute("DELETE FROM procrastinate_jobs WHERE id = %s", [job_id])
