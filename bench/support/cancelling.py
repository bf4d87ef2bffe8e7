"""How long a cancel, sent to the server, takes to stop work on another process."""

import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from bench.support.fleet import Fleet
from tests.support.model import Held
from tests.support.replies import always, calls, gives_up
from tests.support.site import until

SAMPLES = 5


def cancel_command(fleet: Fleet) -> float:
    def running() -> bool:
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if process.name() == "sleep":
                    return True
        return False

    fleet.stage.model.script(coder=always(calls("run", command="sleep 60")))
    return _slowest(fleet, running)


def cancel_model_call(fleet: Fleet) -> float:
    model, held = fleet.stage.model, Held(gives_up())
    asked, port = 0, model.server.server_port

    def hold(request: object) -> Held:
        nonlocal asked
        asked += 1
        return held

    def running() -> bool:
        """A held call's socket stays half closed once the worker has hung up."""
        sockets = psutil.Process().net_connections("tcp4")
        return asked > sum(s.laddr[1] == port and s.status == "CLOSE_WAIT" for s in sockets)

    model.script(coder=hold)
    try:
        return _slowest(fleet, running)
    finally:
        held.release()


def _slowest(fleet: Fleet, running: Callable[[], bool]) -> float:
    project, times = fleet.stage.project(f"Cancelled {time.time_ns()}"), list[float]()
    while len(times) < SAMPLES:
        run = project.start(intent="write_code")
        until(running, what="the work to start")
        elsewhere = run["id"] not in fleet.server.carrying()
        started = time.monotonic()
        project.act(run, "cancel")
        until(lambda: not running(), what="the work to stop")
        if elsewhere:
            times.append(time.monotonic() - started)
    return max(times)
