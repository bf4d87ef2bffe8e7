"""Each time limit takes effect, and an endpoint's cap holds across workers."""

import asyncio
import socket
import time

import pytest
from django.test import override_settings

from runs.engine.orchestrator import carry
from runs.llm.exchange import ModelError
from runs.llm.slots import Slots
from runs.stretch import together
from tests.runs.llm.servers import chunk
from tests.support.model import Raw, sse
from tests.support.replies import calls, gives_up

WORD = sse(chunk(content="a")).removesuffix("data: [DONE]\n\n").encode()
OPENING = sse(chunk(role="assistant")).removesuffix("data: [DONE]\n\n").encode()
ALIVE, END = b": keep-alive\n\n", sse(chunk("stop")).encode()


def slowly(*pieces):
    return Raw(time.sleep(0.05) or piece for piece in pieces)


def test_connecting(ask):
    # The listener never answers the TLS greeting.
    with socket.create_server(("127.0.0.1", 0)) as mute:
        address = f"https://127.0.0.1:{mute.getsockname()[1]}/v1"
        with override_settings(AGENCY_CONNECT_SECONDS=0.1), pytest.raises(ModelError) as raised:
            ask(base_url=address)
    assert "0.1 s (AGENCY_CONNECT_SECONDS)" in raised.value.message


@pytest.mark.parametrize(
    ("name", "pieces"),
    [
        ("AGENCY_FIRST_TOKEN_SECONDS", [OPENING] + [ALIVE] * 200),
        ("AGENCY_SILENCE_SECONDS", [WORD] + [ALIVE] * 200),
        ("AGENCY_CALL_SECONDS", [WORD] * 200),
    ],
)
def test_a_stream_that_stays_alive_still_runs_out(ask, server, name, pieces):
    server.play(slowly(*pieces, END))
    with override_settings(**{name: 0.5}), pytest.raises(ModelError, match=name) as raised:
        ask()
    assert raised.value.retry


def test_a_slow_start_is_not_silence_and_a_long_reply_is_not_a_slow_start(ask, server):
    server.play(slowly(*[ALIVE] * 25, WORD, END), slowly(*[WORD] * 25, END))
    with override_settings(AGENCY_SILENCE_SECONDS=1):
        assert ask().reply.text == "a"
    with override_settings(AGENCY_FIRST_TOKEN_SECONDS=1):
        assert ask().reply.text == "a" * 25


def test_a_command(engine, server):
    server.play(calls("run", command="echo begun; sleep 60"), gives_up())
    with override_settings(AGENCY_COMMAND_SECONDS=1):
        engine.run(intent="write_code")
    assert server.bodies[1]["messages"][-1]["content"].startswith("stopped\nbegun")


def test_calls_queue_for_the_cap_and_queueing_is_not_their_time(engine, server):
    flying, most = [], []

    def reply(request):
        flying.append(request)
        most.append(len(flying))
        time.sleep(0.25)
        flying.pop()
        return calls("reply", text="Hello.")

    endpoint = engine.endpoint(max_in_flight=1)
    server.play(otherwise=reply)
    stretches = [engine.start(endpoint) for _ in range(6)]
    with override_settings(AGENCY_FIRST_TOKEN_SECONDS=1.2):
        engine.wait(together(map(carry, stretches)))
    assert most == [1] * 6 and {each.run.status for each in stretches} == {"answered"}


def test_the_cap_is_shared_by_workers_and_a_lost_workers_slot_is_freed(db):
    async def use(slots):
        async with slots.hold(999_999, 2):
            return True

    async def story():
        one, two, three = workers = Slots(), Slots(), Slots()
        async with one.hold(999_999, 2), two.hold(999_999, 2):
            waiting = asyncio.create_task(use(three))
            await asyncio.sleep(0.3)
            assert not waiting.done()
            await one.close()
            assert await asyncio.wait_for(waiting, 10)
        await together(each.close() for each in workers)

    asyncio.run(story())
