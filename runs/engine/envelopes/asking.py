"""Getting a role's next reply from its model, with every try on the bill."""

import asyncio
import random
from collections import Counter
from dataclasses import dataclass, field

from projects.roles import Role
from runs.engine.envelopes.calling import call_model
from runs.engine.envelopes.fitting import fitted, too_long
from runs.engine.envelopes.journal import Journal
from runs.engine.envelopes.settling import settle_by_reply, settle_by_test
from runs.engine.envelopes.spending import endpoints_for
from runs.llm.exchange import Ask, Completion, ModelError
from runs.llm.probe import WRONG_KIND
from runs.models import Endpoint
from runs.protocol.endings import Failed, Reason
from runs.protocol.steps import FailedCall
from runs.tools import TOOLS

MODEL_RETRIES = 4
LONGEST_WAIT = 300  # Seconds. A server that asks for more has refused.


async def ask_model(journal: Journal, role: Role) -> None:
    ask = Ask(role.name, [], [TOOLS[name].offer() for name in role.tools])
    # An envelope that has gone to the fallback stays there, and does not wait out each failure.
    left = {step.gave_up_on for step in journal.steps if isinstance(step, FailedCall)}
    endpoints = sorted(await endpoints_for(journal, role), key=lambda each: each.pk in left)
    problems = []
    for endpoint in endpoints:
        try:
            tries = _Tries(journal, endpoint, has_fallback=endpoint is not endpoints[-1])
            return await tries.get_reply(ask)
        except ModelError as error:
            journal.stretch.machine.on_model_error(error)
            problems.append(f"The call to {endpoint.model} failed. {error.message}")
    raise Failed(Reason.MODEL_ERROR, " ".join(problems))


@dataclass
class _Tries:
    """The tries for one reply from one endpoint."""

    journal: Journal
    endpoint: Endpoint
    has_fallback: bool
    failures: Counter[str] = field(default_factory=Counter)  # By their cause.

    async def get_reply(self, ask: Ask) -> None:
        """Raises `ModelError` once no try is left."""
        journal, endpoint = self.journal, self.endpoint
        overflowed: Ask | None = None
        while True:
            kind, request = endpoint.kind, await fitted(journal, endpoint, ask, overflowed)
            outcome, seconds = await call_model(journal, endpoint, request, kind)
            if isinstance(outcome, Completion):
                break
            await self._prepare_retry(outcome, seconds)
            overflowed = request if outcome.cause == "overflow" else None
        await journal.add_reply(outcome.reply, endpoint, outcome.usage, seconds)
        if not kind:
            await settle_by_reply(journal, endpoint, outcome.reply)

    async def _prepare_retry(self, error: ModelError, seconds: float) -> None:
        """Journal the failure, and then wait for the next try or raise."""
        journal, endpoint, kind = self.journal, self.endpoint, self.endpoint.kind
        self.failures[error.cause] += 1
        wait = self._wait_after(error)
        to_test = not kind and error.cause in WRONG_KIND and self.failures[error.cause] == 1
        failed = FailedCall(error=error.message, cause=error.cause)
        if wait is None and self.has_fallback and not to_test:
            failed.gave_up_on = endpoint.pk
        await journal.add_reply(failed, endpoint, error.usage, seconds)
        if to_test:
            await settle_by_test(journal, endpoint)
        if wait is None and endpoint.kind == kind:  # A kind that was just found earns another try.
            if error.cause == "overflow":
                raise too_long(journal.stretch.machine.models, endpoint, error.message)
            raise error
        await asyncio.sleep(wait or 0)

    def _wait_after(self, error: ModelError) -> float | None:
        """Seconds until the next try, or None if there is to be none."""
        again, tries = self.failures[error.cause] > 1, self.failures.total()
        if error.cause == "limit" and self.endpoint.max_output:
            error.message += " (Check the endpoint's max_output.)"
            return None
        if error.cause in ("overflow", "limit"):  # The next request will be a different one.
            return None if again else 0
        if error.cause == "timeout" and (again or self.has_fallback):
            return None
        if not error.retry or tries > (2 if self.has_fallback else MODEL_RETRIES):
            return None
        if error.retry_after is None:
            return float(2 ** (tries - 1) * random.uniform(0.5, 1))
        if error.retry_after > LONGEST_WAIT:
            error.message += f" (It asks for a wait of {error.retry_after:,.0f} s.)"
            return None
        return error.retry_after
