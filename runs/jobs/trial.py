"""The job that runs a proposed check once. If it stops short, `recovery` queues it again."""

from contextlib import aclosing, suppress
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from procrastinate import JobContext

from projects.access import ENGINE, locked
from projects.errors import NotFound
from projects.events import record
from projects.models import Proposal
from projects.operations.environment import unsealed_environment
from projects.operations.proposals import settle_trial
from projects.workspace.store import Store
from runs.bridge import bridge
from runs.sandbox import SandboxError
from runs.stretch import Machine
from runs.stretch.checkouts import Checkouts
from runs.stretch.shell import Shell


async def try_proposal(context: JobContext, project_id: int) -> None:
    machine: Machine = context.additional_context["machine"]
    held = Proposal.objects.filter(pk=project_id, job_id=context.job.id)
    if (proposal := await bridge(held.first)) is None:
        return

    async def tell(kind: str, data: dict[str, Any]) -> None:
        await bridge(_record, project_id, kind, data)

    store = Store(project_id)
    shell = Shell(machine.sandbox, store, await bridge(unsealed_environment, project_id), tell)
    checkouts, seconds = Checkouts(store, machine.scratch), settings.AGENCY_COMMAND_SECONDS
    try:
        async with aclosing(checkouts), checkouts.lend(proposal.tree) as checkout:
            outcome = await shell.run(proposal.command, checkout, seconds=seconds)
        proposal.exit_code, proposal.seconds = outcome.exit_code, outcome.seconds
        output = outcome.output
    except SandboxError as error:
        output = str(error)
    await bridge(_settle, held, proposal, output)


def _record(project_id: int, kind: str, data: dict[str, Any]) -> None:
    with locked(project_id) as project:
        record(project, ENGINE, kind, **data)


def _settle(held: QuerySet[Proposal], proposal: Proposal, output: str) -> None:
    # The project may have been deleted meanwhile.
    with suppress(NotFound), locked(proposal.project_id) as project:
        if held.exists():
            settle_trial(project, proposal, output)
