"""The job that carries a run until it ends or waits."""

import asyncio
import logging
import traceback
from contextlib import aclosing, suppress
from uuid import UUID

from django.db import DatabaseError, InterfaceError, OperationalError
from procrastinate import JobContext

from runs.bridge import bridge
from runs.engine.orchestrator import carry
from runs.jobs.logs import current_run
from runs.models import Run
from runs.state import lifecycle
from runs.stretch import Machine, Stretch, claims
from runs.stretch.claims import StaleClaim

log = logging.getLogger(__name__)


async def carry_run(context: JobContext, run_id: str) -> None:
    current_run.set(run_id)
    run, job = UUID(run_id), context.job.id
    machine: Machine = context.additional_context["machine"]
    try:
        while not await _try_to_carry(run, job, machine):
            await asyncio.sleep(1)
    except asyncio.CancelledError:
        # If it was the run that was cancelled, the claim is gone and this does nothing.
        with suppress(StaleClaim, DatabaseError):
            await bridge(_hand_back, run, job)
        raise


async def _try_to_carry(run_id: UUID, job_id: int | None, machine: Machine) -> bool:
    """Returns False if the database was away. The next try starts from what is stored."""
    try:
        stretch = await bridge(Stretch.take, run_id, job_id, machine)
        log.info("Taken up")
        async with aclosing(stretch.checkouts):
            await carry(stretch)
        log.info("Now %s", stretch.run.status)
    except StaleClaim:
        log.info("No longer this worker's")
    except Exception as error:
        if _will_pass(error):
            log.warning("The database is not answering (%s). Trying again.", type(error).__name__)
            return False
        if not await bridge(Run.objects.filter(pk=run_id).exists):
            return True  # Its project was deleted under it.
        # The error's text can quote a prompt or a row, so only its place is logged. The job
        # ends without ending the run, which `recovery` counts as a crash.
        frames = "".join(traceback.format_tb(error.__traceback__))
        log.error("%s in the engine\n%s", type(error).__name__, frames)
    return True


def _will_pass(error: Exception) -> bool:
    state = getattr(error.__cause__, "sqlstate", None) or ""
    too_large = state.startswith("54")  # It would fail the same way for ever.
    paused_too_long = state == "25P03"
    return paused_too_long or (
        isinstance(error, OperationalError | InterfaceError) and not too_large
    )


def _hand_back(run_id: UUID, job_id: int | None) -> None:
    if run := claims.held(run_id, job_id).first():
        with claims.claimed(run):
            lifecycle.hand_to_worker(run)
