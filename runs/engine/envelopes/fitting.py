"""Fitting a role's next request into its model's window."""

from dataclasses import replace

from runs.engine.envelopes.journal import Journal
from runs.llm.client import ModelClient
from runs.llm.exchange import Ask, ModelError
from runs.llm.room import Room, reply_limit
from runs.models import Endpoint
from runs.protocol.masking import mask_for, shown, size_of
from runs.protocol.steps import FailedCall


async def fitted(journal: Journal, endpoint: Endpoint, ask: Ask, overflowed: Ask | None) -> Ask:
    """`ask` with the journal's steps, masked if they must be. `overflowed` was just refused."""
    models, steps, tools = journal.stretch.machine.models, journal.steps, ask.tools
    wanted = reply_limit(endpoint, models.about(endpoint).provider, steps)
    room, view = Room(await models.window(endpoint), wanted), shown(steps)
    if not room.window and not overflowed:
        return replace(ask, steps=view, limit=wanted)
    size = size_of(view, tools)
    # After an overflow the estimate has proved too low, and there is only one more try.
    aim = min(room.for_prompt(steps), size // 2 if overflowed else size)
    if aim < size and (note := mask_for(steps, tools, aim)):
        await journal.add_note(note)
        view = shown(steps)
        size = size_of(view, tools)
    elif overflowed and room.for_reply(size) == overflowed.limit:
        last = steps[-1]
        raise too_long(models, endpoint, last.error if isinstance(last, FailedCall) else "")
    if not room.takes(size):
        raise too_long(models, endpoint, f"The prompt needs about {room.needs(size):,} tokens.")
    return replace(ask, steps=list(view), limit=room.for_reply(size))


def too_long(models: ModelClient, endpoint: Endpoint, problem: str) -> ModelError:
    learnt = models.about(endpoint)
    learnt.stale_at = 0  # The person may now raise the window.
    window = learnt.window_for(endpoint)
    size = f" of {window:,} tokens" if window else ""
    message = f"{problem} It cannot be made to fit the window{size}. {learnt.provider.raise_window}"
    if endpoint.window:
        message += " Then raise the endpoint's window."
    return ModelError(message, retry=False, cause="overflow")
