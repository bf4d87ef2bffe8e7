"""A worker: it takes jobs, sends webhooks, and looks after what other workers left."""

import asyncio
import logging
import time
from functools import partial
from pathlib import Path

from django.conf import settings
from procrastinate import App
from procrastinate.contrib.django.utils import connector_params

from projects.operations import proposals
from runs.bridge import bridge
from runs.jobs.carry import carry_run
from runs.jobs.connector import PatientConnector
from runs.jobs.push import push_upstream
from runs.jobs.recovery import recover_lost_work
from runs.jobs.trial import try_proposal
from runs.llm.client import ModelClient
from runs.operations.schedules import start_due_runs
from runs.sandbox import Sandbox
from runs.sandbox.scratch import sweep
from runs.state import lifecycle, pushes
from runs.stretch import Machine, together
from runs.webhooks.sending import send_webhooks

log = logging.getLogger(__name__)


async def work(sandbox: Sandbox, scratch: Path) -> None:
    """Carry runs until cancelled, and then hand the unfinished ones back."""
    machine = Machine(sandbox, ModelClient(), scratch)
    try:
        await together([_take_jobs(machine), _keep_watch(scratch.parent), send_webhooks()])
    finally:
        await machine.models.close()


async def _take_jobs(machine: Machine) -> None:
    # An app of its own, only for taking jobs. Deferring stays with Django's app and connection,
    # where it is part of the transaction that asks for it.
    while True:
        app = App(connector=PatientConnector(kwargs=connector_params(), min_size=1, max_size=2))
        app.task(name=lifecycle.JOB, pass_context=True)(carry_run)
        app.task(name=pushes.JOB, pass_context=True)(push_upstream)
        app.task(name=proposals.JOB, pass_context=True)(try_proposal)
        try:
            async with app.open_async():
                await app.run_worker_async(
                    concurrency=settings.AGENCY_WORKER_RUNS,
                    additional_context={"machine": machine},
                    install_signal_handlers=False,
                    shutdown_graceful_timeout=0,
                    delete_jobs="always",
                    update_heartbeat_interval=settings.AGENCY_WORKER_TIMEOUT / 5,
                    # Each worker that starts erases those that were silent for this long.
                    stalled_worker_timeout=max(30, 3 * settings.AGENCY_WORKER_TIMEOUT),
                    fetch_job_polling_interval=1,
                    abort_job_polling_interval=1,
                )
        except Exception as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from error
            log.warning("The worker lost the database (%s).", type(error).__name__)
        await asyncio.sleep(0.5)


async def _keep_watch(scratch_root: Path) -> None:
    duties = (
        partial(recover_lost_work, time.monotonic()),
        partial(start_due_runs),
        partial(sweep, scratch_root),
    )
    while True:
        for duty in duties:
            try:
                await bridge(duty)
            except Exception as error:
                log.warning("%s failed (%s).", duty.func.__name__, type(error).__name__)
        await asyncio.sleep(settings.AGENCY_WORKER_TIMEOUT / 5)
