"""Getting a role's next reply from its model, with every try on the bill."""

import asyncio
import random
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from projects.roles import Role
from runs.bridge import bridge
from runs.engine.envelopes.journal import Journal
from runs.engine.envelopes.spending import endpoints_for, permit_call
from runs.engine.envelopes.streaming import streaming
from runs.llm.exchange import Ask, Completion, ModelError
from runs.llm.probe import WAY_NAMES, WRONG_WAY, find_way
from runs.llm.room import Room, reply_limit
from runs.models import Endpoint
from runs.protocol.endings import Failed, Reason
from runs.protocol.masking import mask_for, shown, size_of
from runs.protocol.steps import FailedCall
from runs.tools import TOOLS

MODEL_RETRIES = 4
LONGEST_WAIT = 300  # Seconds. A server that asks for more has refused.
_TEST_CALLS = 3  # In one envelope, after which an endpoint that fails its test is left unsettled.


async def ask_model(journal: Journal, role: Role) -> None:
    ask = Ask(role.name, [], [TOOLS[name].offer() for name in role.tools])
    # An envelope that has gone to the fallback stays there, and does not wait out each failure.
    left = {step.gave_up_on for step in journal.steps if isinstance(step, FailedCall)}
    endpoints = sorted(await endpoints_for(journal, role), key=lambda each: each.pk in left)
    problems = []
    for endpoint in endpoints:
        try:
            return await _Asker(journal, endpoint, ask, endpoint is not endpoints[-1]).get_reply()
        except ModelError as error:
            journal.stretch.machine.on_model_error(error)
            problems.append(f"The call to {endpoint.model} failed. {error.message}")
    raise Failed(Reason.MODEL_ERROR, " ".join(problems))


class _Asker:
    """The tries for one reply from one endpoint."""

    def __init__(self, journal: Journal, endpoint: Endpoint, ask: Ask, has_fallback: bool) -> None:
        self.journal, self.endpoint, self.ask = journal, endpoint, ask
        self.models = journal.stretch.machine.models
        self.has_fallback = has_fallback
        self.failures: Counter[str] = Counter()

    async def get_reply(self) -> None:
        refused: Ask | None = None
        while True:
            kind, ask = self.endpoint.kind, await self._fitted(refused)
            done, seconds = await self._call(ask, kind)
            if isinstance(done, Completion):
                await self.journal.add_reply(done.reply, self.endpoint, done.usage, seconds)
                if not kind:
                    await self._settle(done)
                return
            self.failures[done.cause] += 1
            wait = self._wait_after(done)
            to_test = not kind and done.cause in WRONG_WAY and self.failures[done.cause] == 1
            failed = FailedCall(error=done.message, cause=done.cause)
            if wait is None and self.has_fallback and not to_test:
                failed.gave_up_on = self.endpoint.pk
            await self.journal.add_reply(failed, self.endpoint, done.usage, seconds)
            refused = ask if done.cause == "overflow" else None
            if to_test:
                await self._test()
            if wait is None and self.endpoint.kind == kind:
                raise self._too_long(done.message) if refused else done
            await asyncio.sleep(wait or 0)

    async def _call(self, ask: Ask, kind: str) -> tuple[Completion | ModelError, float]:
        async with self.models.slots.hold(self.endpoint.pk, self.endpoint.max_in_flight):
            await permit_call(self.journal)
            started = time.monotonic()
            try:
                async with streaming(self.journal) as hear:
                    aloud = replace(ask, on_text=hear)
                    done = await self.models.complete(self.endpoint, aloud, kind)
                return done, time.monotonic() - started
            except ModelError as error:
                return error, time.monotonic() - started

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

    async def _fitted(self, refused: Ask | None) -> Ask:
        """The next request, masked if it must be. `refused` is one that has just overflowed."""
        steps, tools = self.journal.steps, self.ask.tools
        wanted = reply_limit(self.endpoint, self.models.about(self.endpoint).provider, steps)
        room, view = Room(await self.models.window(self.endpoint), wanted), shown(steps)
        if not room.window and not refused:
            return replace(self.ask, steps=view, limit=wanted)
        size = size_of(view, tools)
        # After an overflow the estimate has proved too low, and there is only one more try.
        aim = min(room.for_prompt(steps), size // 2 if refused else size)
        if aim < size and (note := mask_for(steps, tools, aim)):
            await self.journal.add_note(note)
            view = shown(steps)
            size = size_of(view, tools)
        elif refused and room.for_reply(size) == refused.limit:
            last = steps[-1]
            raise self._too_long(last.error if isinstance(last, FailedCall) else "")
        if not room.takes(size):
            raise self._too_long(f"The prompt needs about {room.needs(size):,} tokens.")
        return replace(self.ask, steps=list(view), limit=room.for_reply(size))

    def _too_long(self, problem: str) -> ModelError:
        learnt, stated = self.models.about(self.endpoint), self.endpoint.window
        learnt.stale_at = 0  # The person may now raise it.
        window = min(filter(None, (stated, learnt.window)), default=None)
        size = f" of {window:,} tokens" if window else ""
        cure = learnt.provider.raise_window + " Then raise the endpoint's window." * bool(stated)
        message = f"{problem} It cannot be made to fit the window{size}. {cure}"
        return ModelError(message, retry=False, cause="overflow")

    async def _settle(self, done: Completion) -> None:
        """A first reply with no call stands, and the role loop asks again in the way found."""
        if done.reply.calls:
            await self._store(self.models.about(self.endpoint).provider.kind)
        else:
            await self._test()

    async def _test(self) -> None:
        steps = self.journal.steps
        async with self.models.about(self.endpoint).testing:
            await self._store("")  # Another role may have just settled it.
            made = sum(isinstance(step, FailedCall) and step.cause == "test" for step in steps)
            if not self.endpoint.kind and made < _TEST_CALLS:
                with suppress(ModelError):
                    await self._store(await find_way(self.models, self.endpoint, self._test_call))

    async def _test_call(self, ask: Ask, kind: str) -> Completion:
        done, seconds = await self._call(ask, kind)
        if isinstance(done, ModelError):
            outcome = done.message
        else:
            outcome = "It called the tool." if done.reply.calls else "It called no tool."
        step = FailedCall(error=f"Connection test, {WAY_NAMES[kind]}: {outcome}", cause="test")
        await self.journal.add_reply(step, self.endpoint, done.usage, seconds)
        if isinstance(done, ModelError):
            raise done
        return done

    async def _store(self, kind: str) -> None:
        """Settle the endpoint, unless that has been done, and take up what is stored."""
        endpoint = self.endpoint
        row = Endpoint.objects.filter(
            pk=endpoint.pk, base_url=endpoint.base_url, model=endpoint.model
        )

        def store() -> str:
            row.filter(kind="").update(kind=kind)
            return row.values_list("kind", flat=True).first() or kind

        endpoint.kind = await bridge(store)
