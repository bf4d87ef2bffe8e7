"""Taking every trial as far as it can go, in one start of the command."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import datetime

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.utils import timezone

from agency.eval.hidden_checks import failed_check
from agency.eval.report import OUTCOMES
from agency.eval.scores import Score, score
from agency.eval.trials import Outage, Trial
from agency.terminal.screen import aside
from projects.budget import Budget
from projects.errors import Refusal
from projects.text import shorten
from runs.bridge import bridge
from runs.sandbox import SandboxError
from runs.stretch import Machine, together

_OUTAGES_IN_A_ROW = 3
log = logging.getLogger(__name__)


class Runner:
    def __init__(
        self, trials: Sequence[Trial], machine: Machine, address: str, budget: Budget
    ) -> None:
        self._trials, self._machine, self._address, self._budget = trials, machine, address, budget
        self._starts = _note_start()
        self._outages = 0
        self._halted = False
        self.scores: dict[str, Score] = {}  # By the trial's slug.
        self.unscored: dict[str, str] = {}  # Why.

    async def carry_out(self, jobs: int) -> None:
        slots = asyncio.Semaphore(jobs)

        async def in_turn(trial: Trial) -> None:
            async with slots:
                await self._take(trial)

        try:
            await together(map(in_turn, self._trials))
        finally:
            await self._machine.models.close()

    async def _take(self, trial: Trial) -> None:
        try:
            if await bridge(trial.requests_left):
                if self._halted:
                    self.unscored[trial.slug] = "Not started, because the endpoint is failing."
                    return
                aside.entry("", f"{trial.name}, {trial.arm}: working", "detail")
                await trial.carry_out(self._machine, self._address, self._budget)
                self._outages = 0
            found = self.scores[trial.slug] = await self._judge(trial)
        except Outage as outage:
            self._outages += 1
            lasting = outage.error.cause in ("key", "quota", "missing")
            self._halted |= lasting or self._outages >= _OUTAGES_IN_A_ROW
            self._leave(trial, f"The endpoint failed. {outage.error}")
        except (SandboxError, Refusal) as error:
            self._leave(trial, str(error))
        except (OperationalError, InterfaceError):
            raise
        except Exception as error:  # One trial must not keep the rest from ever finishing.
            log.exception("%s stopped", trial.slug)
            self._leave(trial, f"Agency itself failed, with {type(error).__name__}.")
        else:
            used = f"{found.bill.tokens:,} tokens, {found.seconds:.0f} s"
            text = f"{OUTCOMES[found.outcome]} ({used}) {shorten(found.why, 200)}"
            self._tell(trial, text.strip(), "bad" if found.why else "good")

    async def _judge(self, trial: Trial) -> Score:
        runs = await bridge(trial.runs)
        project, failed = runs[-1].project, ""
        if runs[-1].succeeded:
            failed = await failed_check(self._machine, trial.case, project.pk, project.tree)
        return await bridge(score, trial, runs, failed, self._starts)

    def _leave(self, trial: Trial, why: str) -> None:
        self.unscored[trial.slug] = why
        self._tell(trial, f"not scored. {shorten(why, 400)}", "attention")

    def _tell(self, trial: Trial, text: str, tone: str) -> None:
        count = f"{len(self.scores) + len(self.unscored)}/{len(self._trials)}"
        aside.entry(count, f"{trial.name}, {trial.arm}: {text}", tone)


def _note_start() -> list[datetime]:
    with (settings.AGENCY_HOME / "starts").open("a+") as file:
        print(timezone.now().isoformat(), file=file)
        file.seek(0)
        return [datetime.fromisoformat(line) for line in file.read().split()]
