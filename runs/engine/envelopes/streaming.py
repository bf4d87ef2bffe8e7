"""Showing a model's text to whoever watches, while it is still being written."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from django.db import Error as DatabaseError

from projects.live.glimpses import MOST_CHARACTERS, Glimpse, send_glimpse
from runs.bridge import bridge
from runs.engine.envelopes.journal import Journal

PAUSE = 0.3  # Seconds. A reply that is whole within this time sends nothing.
REPEAT = 2  # Text that has stopped growing is sent again, for a page that has just been opened.


@asynccontextmanager
async def streaming(journal: Journal) -> AsyncIterator[Callable[[str], None]]:
    """Yields what takes the pieces of the journal's next reply."""
    run, envelope, position = journal.stretch.run, journal.envelope, len(journal.steps)
    text, grown = "", asyncio.Event()
    sending: asyncio.Task[None] | None = None

    def hear(piece: str) -> None:
        nonlocal text, sending
        text += piece
        if len(text) > MOST_CHARACTERS:
            text = "…" + text[1 - MOST_CHARACTERS :]
        grown.set()
        sending = sending or asyncio.create_task(keep_sending())

    async def keep_sending() -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(REPEAT):
                    await grown.wait()
            await asyncio.sleep(PAUSE)
            grown.clear()
            glimpse = Glimpse(str(run.pk), envelope.pk, position, text)
            with suppress(DatabaseError):
                await bridge(send_glimpse, glimpse)

    try:
        yield hear
    finally:
        if sending:
            sending.cancel()
