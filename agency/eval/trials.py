"""A trial is one case for one arm: a project, with a run for each of the case's requests."""

from contextlib import aclosing, suppress
from dataclasses import dataclass

from django.db import transaction

from agency.eval.cases import SITE, Case
from agency.eval.hidden_checks import tree_of
from agency.eval.single_arm import carry_alone
from projects.access import TERMINAL
from projects.budget import Budget
from projects.models import Project
from projects.operations.projects import find_or_create_project
from projects.operations.revisions import move_head
from runs.bridge import bridge
from runs.engine.orchestrator import carry
from runs.llm.exchange import ModelError
from runs.models import Run
from runs.operations.start import start_run
from runs.protocol.endings import Reason
from runs.sandbox import SandboxError
from runs.stretch import Machine, Stretch
from runs.stretch.claims import StaleClaim

ARMS = {"team": carry, "single": carry_alone}


@dataclass
class Outage(Exception):
    """The endpoint failed, not the model. The run stays where it is, to go on another time."""

    error: ModelError


def stop_at_outage(error: ModelError) -> None:
    """A prompt that outgrows the window is the arm's own doing, and fails its run as usual."""
    if error.cause != "overflow":
        raise Outage(error)


@dataclass(frozen=True)
class Trial:
    name: str
    case: Case
    arm: str

    @property
    def slug(self) -> str:
        return f"{self.name}-{self.arm}-{self.case.digest}"

    def runs(self) -> list[Run]:
        runs = Run.objects.filter(project__name=self.slug).select_related("project")
        return list(runs.order_by("number"))

    def requests_left(self) -> list[str]:
        """A follow-up is asked only if the request before it was called done."""
        runs = self.runs()
        if any(run.reason_code not in ("", Reason.SANDBOX_ERROR) for run in runs):
            return []
        return self.case.requests[sum(run.succeeded for run in runs) :]

    async def carry_out(self, machine: Machine, address: str, budget: Budget) -> None:
        while left := await bridge(self.requests_left):
            run = await bridge(self._run_for, left[0], f"{address}/{self.name}", budget)
            stretch = await bridge(Stretch.take, run.pk, run.job_id, machine)
            with suppress(StaleClaim):  # One of its tasks has ended the run.
                async with aclosing(stretch.checkouts):
                    await ARMS[self.arm](stretch)
            if stretch.run.reason_code == Reason.SANDBOX_ERROR:
                raise SandboxError(stretch.run.reason)

    @transaction.atomic
    def _run_for(self, request: str, site: str, budget: Budget) -> Run:
        last = next(reversed(self.runs()), None)
        if last and not last.ended:
            return last
        project = last.project if last else self._new_project(site)
        broken = last if last and not last.succeeded else None
        request = "" if broken else request.replace(SITE, site)
        return start_run(
            TERMINAL, project, request, budget=budget, unattended=True, continues=broken
        )

    def _new_project(self, site: str) -> Project:
        project = find_or_create_project(TERMINAL, self.slug)
        move_head(project, TERMINAL, tree_of(project.pk, self.case.files, site), "Starting files")
        return project
