"""A worker: it takes jobs, sends webhooks, and looks after what other workers left."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, LiteralString, TypeVar

from django.conf import settings
from procrastinate import App, PsycopgConnector
from procrastinate.contrib.django.utils import connector_params
from procrastinate.exceptions import ConnectorException

from projects.operations import proposals
from runs.bridge import bridge
from runs.jobs.carry import carry_run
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

T = TypeVar("T")
log = logging.getLogger(__name__)


class _Patient(PsycopgConnector):
    """Any error stops Procrastinate's worker, and with it each model call that is being paid for.

    So these wait for a Postgres that is restarting. Giving up is left to the pool's time limit.
    Taking a job is never tried twice, since the first try may have taken one.
    """

    async def listen_notify(self, *arguments: Any, **options: Any) -> None:
        while True:
            with suppress(ConnectorException):
                await super().listen_notify(*arguments, **options)
            await asyncio.sleep(0.5)

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        await _twice(partial(super().execute_query_async, query, **arguments))

    async def execute_query_all_async(self, query: LiteralString, **arguments: Any) -> list[Any]:
        return list(await _twice(partial(super().execute_query_all_async, query, **arguments)))


async def _twice(ask: Callable[[], Awaitable[T]]) -> T:
    with suppress(ConnectorException):
        return await ask()
    return await ask()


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
        app = App(connector=_Patient(kwargs=connector_params(), min_size=1, max_size=2))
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
