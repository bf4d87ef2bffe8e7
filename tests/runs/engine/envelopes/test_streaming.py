"""What a model's text costs on its way to the pages."""

import asyncio
from types import SimpleNamespace

import psycopg
from procrastinate.contrib.django.utils import connector_params

from projects.live.glimpses import CHANNEL, MOST_CHARACTERS, Glimpse
from runs.engine.envelopes.streaming import PAUSE, streaming


def test_a_burst_sends_nothing_and_a_long_text_sends_its_end(db):
    def journal(envelope):
        stretch = SimpleNamespace(run=SimpleNamespace(pk="run"))
        return SimpleNamespace(stretch=stretch, envelope=SimpleNamespace(pk=envelope), steps=[0])

    async def first_notice():
        connecting = psycopg.AsyncConnection.connect(**connector_params(), autocommit=True)
        async with await connecting as connection:
            await connection.execute(f"LISTEN {CHANNEL}")
            async with streaming(journal(1)) as hear:
                hear("At once.")
            await asyncio.sleep(PAUSE / 3)
            async with streaming(journal(2)) as hear:
                for piece in ["\x01" * 100] * 100 + ["😀 end"]:  # JSON's longest characters.
                    hear(piece)
                return [notice async for notice in connection.notifies(timeout=30, stop_after=1)]

    [notice] = asyncio.run(first_notice())
    glimpse = Glimpse.parse(notice.payload)
    assert (glimpse.envelope, glimpse.position, len(glimpse.text)) == (2, 1, MOST_CHARACTERS)
    assert glimpse.text.startswith("…") and glimpse.text.endswith("😀 end")
