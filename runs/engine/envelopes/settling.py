"""Finding the way to talk to an endpoint at its first use, if no test has found it before."""

from contextlib import suppress
from functools import partial

from runs.bridge import bridge
from runs.engine.envelopes.calling import call_model
from runs.engine.envelopes.journal import Journal
from runs.llm.exchange import Ask, Completion, ModelError
from runs.llm.probe import KIND_NAMES, find_kind
from runs.models import Endpoint
from runs.protocol.steps import FailedCall, Reply

_TEST_CALLS = 3  # In one envelope, after which an endpoint that fails its test is left unsettled.


async def settle_by_reply(journal: Journal, endpoint: Endpoint, reply: Reply) -> None:
    """A first reply with no call stands, and the role loop asks again in the way found."""
    if reply.calls:
        await _store(endpoint, journal.stretch.machine.models.about(endpoint).provider.kind)
    else:
        await settle_by_test(journal, endpoint)


async def settle_by_test(journal: Journal, endpoint: Endpoint) -> None:
    models = journal.stretch.machine.models
    async with models.about(endpoint).testing:
        await _store(endpoint, "")  # Another role may have just settled it.
        made = sum(isinstance(step, FailedCall) and step.cause == "test" for step in journal.steps)
        if not endpoint.kind and made < _TEST_CALLS:
            with suppress(ModelError):
                kind = await find_kind(models, endpoint, partial(_test_call, journal, endpoint))
                await _store(endpoint, kind)


async def _test_call(journal: Journal, endpoint: Endpoint, ask: Ask, kind: str) -> Completion:
    outcome, seconds = await call_model(journal, endpoint, ask, kind)
    if isinstance(outcome, ModelError):
        said = outcome.message
    else:
        said = "It called the tool." if outcome.reply.calls else "It called no tool."
    step = FailedCall(error=f"Connection test, {KIND_NAMES[kind]}: {said}", cause="test")
    await journal.add_reply(step, endpoint, outcome.usage, seconds)
    if isinstance(outcome, ModelError):
        raise outcome
    return outcome


async def _store(endpoint: Endpoint, kind: str) -> None:
    """Settle the endpoint, unless that has been done, and take up what is stored."""
    row = Endpoint.objects.filter(pk=endpoint.pk, base_url=endpoint.base_url, model=endpoint.model)

    def store() -> str:
        row.filter(kind="").update(kind=kind)
        return row.values_list("kind", flat=True).first() or kind

    endpoint.kind = await bridge(store)
