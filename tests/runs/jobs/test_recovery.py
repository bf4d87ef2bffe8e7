import time

from django.db import transaction
from django.test import override_settings

from projects.access import TERMINAL
from projects.operations.projects import create_project
from runs.jobs.recovery import recover_lost_work
from runs.models import Endpoint, Run
from runs.operations.start import start_run
from runs.state import lifecycle


def test_a_run_that_cannot_be_resumed_holds_up_no_other(db, monkeypatch):
    hand_to_worker, tried = lifecycle.hand_to_worker, []

    def failing_first(run, delay):
        tried.append(run.pk)
        if len(tried) == 1:
            raise ValueError
        hand_to_worker(run, delay)

    with transaction.atomic():  # No server ever sees these runs.
        endpoint = Endpoint.objects.create(model="none")
        for name in ("Lost one", "Lost two"):
            run = start_run(TERMINAL, create_project(TERMINAL, name), "Go.", endpoint=endpoint)
            Run.objects.filter(pk=run.pk).update(job_id=-1)
        monkeypatch.setattr(lifecycle, "hand_to_worker", failing_first)
        recover_lost_work(time.monotonic())
        stuck, resumed = (Run.objects.get(pk=key) for key in tried[:2])
        assert (stuck.crashes, stuck.job_id) == (0, -1)
        assert resumed.crashes == 1 and resumed.job_id > 0
        transaction.set_rollback(True)


def test_nothing_counts_as_lost_just_after_postgres_has_restarted(db):
    with transaction.atomic(), override_settings(AGENCY_WORKER_TIMEOUT=10**6):
        endpoint = Endpoint.objects.create(model="none")
        run = start_run(TERMINAL, create_project(TERMINAL, "Unheard"), "Go.", endpoint=endpoint)
        stored = Run.objects.filter(pk=run.pk)
        stored.update(job_id=-1)
        recover_lost_work(time.monotonic() - 10**6)  # It has watched since before Postgres began.
        assert stored.get().crashes == 0
        recover_lost_work(time.monotonic())
        assert stored.get().crashes == 1
        transaction.set_rollback(True)
