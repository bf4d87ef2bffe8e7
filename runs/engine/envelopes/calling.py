"""One call to a model: within the endpoint's cap and the budget, and shown as it is written."""

import time
from dataclasses import replace

from runs.engine.envelopes.journal import Journal
from runs.engine.envelopes.spending import permit_call
from runs.engine.envelopes.streaming import streaming
from runs.llm.exchange import Ask, Completion, ModelError
from runs.models import Endpoint


async def call_model(
    journal: Journal, endpoint: Endpoint, ask: Ask, kind: str
) -> tuple[Completion | ModelError, float]:
    """The outcome and its seconds, for the caller to journal. Waiting for a slot takes none."""
    models = journal.stretch.machine.models
    async with models.slots.hold(endpoint.pk, endpoint.max_in_flight):
        permit_call(journal)
        started = time.monotonic()
        try:
            async with streaming(journal) as hear:
                done = await models.complete(endpoint, replace(ask, on_text=hear), kind)
        except ModelError as error:
            return error, time.monotonic() - started
        return done, time.monotonic() - started
