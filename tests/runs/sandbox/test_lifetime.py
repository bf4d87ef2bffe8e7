import asyncio
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import uvloop

import runs
from agency.programs import bubblewrap

WORKER = """
import asyncio, pathlib, sys
from runs.sandbox import Sandbox
bwrap, scratch, folder = map(pathlib.Path, sys.argv[1:4])
asyncio.run(Sandbox(bwrap, scratch).run(sys.argv[4], folder, seconds=60))
"""


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.01)


def test_daemons_end_with_the_command(run, daemon):
    assert run(daemon.command + "sleep 60 &").exit_code == 0
    assert not daemon.alive()


@pytest.mark.parametrize("loop", [asyncio, uvloop])
def test_cancelling_ends_the_running_command_and_drops_the_queued(
    loop, make_sandbox, folder, daemon
):
    sandbox = make_sandbox(slots=1)

    async def story():
        running = asyncio.create_task(sandbox.run(daemon.command + "sleep 60", folder, seconds=60))
        queued = asyncio.create_task(sandbox.run("touch queued", folder, seconds=60))
        await until(daemon.alive)
        started = time.monotonic()
        for task in (queued, running):
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
        assert time.monotonic() - started < 1
        assert not daemon.alive()
        assert (await sandbox.run("ls", folder, seconds=60)).output == "started\n"

    loop.run(story())


def test_commands_die_with_a_killed_worker(tmp_path, folder, daemon):
    arguments = [bubblewrap(), tmp_path, folder, daemon.command + "sleep 60"]
    source = Path(runs.__file__).parents[1]
    with subprocess.Popen([sys.executable, "-c", WORKER, *arguments], cwd=source) as worker:
        try:
            asyncio.run(until(daemon.alive))
        finally:
            worker.kill()
    asyncio.run(until(lambda: not daemon.alive()))


def test_commands_queue_in_order_and_waiting_is_not_their_time(make_sandbox, folder):
    sandbox = make_sandbox(slots=1)

    async def story():
        commands = ["sleep 1; echo 0 >>order", "echo 1 >>order", "echo 2 >>order"]
        return await asyncio.gather(*(sandbox.run(c, folder, seconds=60) for c in commands))

    first, _, last = asyncio.run(story())
    assert (folder / "order").read_text() == "0\n1\n2\n"
    assert last.seconds < 1 <= first.seconds


def test_commands_run_side_by_side(make_sandbox, folder):
    sandbox = make_sandbox(slots=2)
    meet = "touch {}; until [ -e {} ]; do sleep 0.01; done"

    async def story():
        commands = [meet.format("a", "b"), meet.format("b", "a")]
        return await asyncio.gather(*(sandbox.run(c, folder, seconds=10) for c in commands))

    assert [outcome.exit_code for outcome in asyncio.run(story())] == [0, 0]


def test_no_descriptor_is_left_open(run):
    run("true")
    before = psutil.Process().num_fds()
    run("true")
    run("sleep 60", seconds=0.01)
    assert psutil.Process().num_fds() <= before
