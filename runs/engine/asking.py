"""Getting a role's next reply from its model, with every try on the bill."""

import asyncio
import random
import time
from itertools import count

from projects.roles import Role
from runs.engine.journal import Journal
from runs.engine.spending import endpoints_for, permit_call
from runs.llm.exchange import Ask, ModelError
from runs.protocol.endings import Failed, Reason
from runs.protocol.steps import FailedCall
from runs.tools import TOOLS

MODEL_RETRIES = 4


async def ask_model(journal: Journal, role: Role) -> None:
    stretch = journal.stretch
    endpoint = (await endpoints_for(journal, role))[0]
    ask = Ask(role.name, journal.steps, [TOOLS[name].offer() for name in role.tools])
    for retries in count():
        await permit_call(journal)
        started = time.monotonic()
        try:
            done = await stretch.machine.models.complete(endpoint, ask)
        except ModelError as error:
            failed, seconds = FailedCall(error=error.message), time.monotonic() - started
            await journal.add_reply(failed, endpoint, error.usage, seconds)
            if not error.retry or retries == MODEL_RETRIES:
                reason = f"The call to {endpoint.model} failed. {error.message}"
                raise Failed(Reason.MODEL_ERROR, reason) from None
            backoff = 2**retries * random.uniform(0.5, 1)
            await asyncio.sleep(backoff if error.retry_after is None else error.retry_after)
        else:
            seconds = time.monotonic() - started
            await journal.add_reply(done.reply, endpoint, done.usage, seconds)
            return
