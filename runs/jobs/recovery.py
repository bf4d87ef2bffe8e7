"""Finding runs that nobody is working on. Procrastinate never retries a dead worker's job."""

import logging
import random
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from procrastinate.contrib.django.models import ProcrastinateJob, ProcrastinateWorker

from projects.access import ENGINE, locked
from projects.events import record
from projects.models import Proposal
from projects.operations.proposals import queue_trial, settle_trial
from projects.sql.statements import update
from runs.models import Push, Run
from runs.protocol.endings import Reason
from runs.state import lifecycle, pushes

MAX_CRASHES = 5
log = logging.getLogger(__name__)


def live_workers() -> QuerySet[ProcrastinateWorker]:
    silence = timedelta(seconds=settings.AGENCY_WORKER_TIMEOUT)
    return ProcrastinateWorker.objects.filter(last_heartbeat__gt=Now() - silence)


def _live_jobs() -> QuerySet[ProcrastinateJob, Any]:
    alive = Q(status="todo") | Q(status="doing", worker__in=live_workers())
    return ProcrastinateJob.objects.filter(alive).values("id")


def recover_runs() -> None:
    lost = Run.objects.filter(status=Run.Status.RUNNING).exclude(job_id__in=_live_jobs())
    for run_id, project_id in lost.values_list("id", "project_id"):
        with locked(project_id) as project:
            if (run := lost.filter(pk=run_id).first()) is None:
                continue
            log.warning("run=%s lost its worker", run_id)
            _forget_job(run.job_id)
            update(run, crashes=run.crashes + 1)
            if run.crashes >= MAX_CRASHES:
                reason = (
                    f"Its worker stopped {MAX_CRASHES} times at the same step. "
                    f"The worker's log has the cause, under run={run_id}."
                )
                lifecycle.fail(project, run, Reason.CRASHED, reason)
            else:
                # Spread out, so that a run which kills workers does not take the same others along.
                lifecycle.hand_to_worker(run, delay=random.randint(0, 3 * (run.crashes - 1)))
                record(project, ENGINE, "run.resumed", run_id, crashes=run.crashes)


def recover_pushes() -> None:
    lost = Push.objects.filter(status=Push.Status.PENDING).exclude(job_id__in=_live_jobs())
    for run_id, project_id in lost.values_list("run_id", "run__project_id"):
        with locked(project_id) as project:
            if push := lost.filter(pk=run_id).first():
                _forget_job(push.job_id)
                push.crashes += 1
                if push.crashes < MAX_CRASHES:
                    pushes.queue(push)
                else:
                    error = f"Its worker stopped {MAX_CRASHES} times."
                    pushes.settle(project, push, Push.Status.FAILED, error)


def recover_trials() -> None:
    lost = Proposal.objects.filter(status=Proposal.Status.TRYING).exclude(job_id__in=_live_jobs())
    for project_id in lost.values_list("pk", flat=True):
        with locked(project_id) as project:
            if proposal := lost.filter(pk=project_id).first():
                _forget_job(proposal.job_id)
                proposal.crashes += 1
                if proposal.crashes < MAX_CRASHES:
                    queue_trial(proposal)
                else:
                    settle_trial(project, proposal, f"Its worker stopped {MAX_CRASHES} times.")


def _forget_job(job_id: int | None) -> None:
    with connection.cursor() as cursor:  # Procrastinate's models are read-only.
        cursor.execute("DELETE FROM procrastinate_jobs WHERE id = %s", [job_id])
