"""One worker's hold on one run, from taking it up until it ends or waits."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar
from uuid import UUID

from django.db.models import QuerySet

from projects.access import ENGINE
from projects.events import record_once
from projects.models import Project
from projects.operations.environment import Environment, unsealed_environment
from projects.roles import Role
from projects.roles.registry import frozen
from projects.sql.prepared import prepared
from projects.workspace.store import Store
from runs.billing.bill import Bill, bill_of
from runs.bridge import bridge
from runs.llm.client import ModelClient
from runs.llm.exchange import ModelError
from runs.models import Run
from runs.protocol.endings import Pause
from runs.sandbox import Sandbox
from runs.stretch.checkouts import Checkouts
from runs.stretch.claims import StaleClaim, claimed, held
from runs.stretch.shell import Shell

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Machine:
    """What all the runs on one worker share."""

    sandbox: Sandbox
    models: ModelClient
    scratch: Path
    # Hears of a call that has no try left. If it raises, the envelope stays open.
    on_model_error: Callable[[ModelError], None] = lambda error: None


@dataclass
class Stretch:
    run: Run
    machine: Machine
    store: Store
    registry: tuple[Role, ...]
    spent: Bill  # The journal adds each call to it. Only this worker makes any.
    environment: Environment  # As it was at the start, so that results can be compared.
    pause: Pause | None = None  # Once set, every role stops before its next model call.
    merging: asyncio.Lock = field(default_factory=asyncio.Lock)

    @classmethod
    def take(cls, run_id: UUID, job_id: int | None, machine: Machine) -> "Stretch":
        if not (found := _held(run=run_id, job=job_id)):
            raise StaleClaim
        run = found[0]
        assert run.lineup_id, "a run gets its roles when it starts"
        store, environment = Store(run.project_id), unsealed_environment(run.project_id)
        return cls(run, machine, store, frozen(run.lineup_id), bill_of(run.pk), environment)

    @cached_property
    def shell(self) -> Shell:
        async def tell(kind: str, data: dict[str, Any]) -> None:
            await self.write(record_once, ENGINE, kind, self.run.pk, **data)

        return Shell(self.machine.sandbox, self.store, self.environment, tell)

    @cached_property
    def checkouts(self) -> Checkouts:
        return Checkouts(self.store, self.machine.scratch)

    @property
    def budget_used(self) -> Decimal:
        return self.spent.share_of(self.run.budget)

    async def write(
        self, change: Callable[Concatenate[Project, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `change` in one transaction, if this worker still holds the run."""

        def under_claim() -> T:
            with claimed(self.run) as project:
                return change(project, *args, **kwargs)

        return await bridge(under_claim)


@prepared
def _held(*, run: UUID, job: int | None) -> QuerySet[Run]:
    return held(run, job).select_related("endpoint")
