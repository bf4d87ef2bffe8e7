"""The wall time and CPU of one scripted request through each door."""

import argparse
import ctypes
import os
import resource
import time
from collections.abc import Callable
from contextlib import suppress
from statistics import mean, median

import psutil

from bench.support.browser import signed_in
from bench.support.cpu import cpu_of
from bench.support.stage import print_machine, print_table, staged
from bench.support.work import answer
from tests.support.site import Project, ok
from tests.support.terminal import succeeds

REQUEST, POLL_SECONDS = "1", 0.1
PR_SET_CHILD_SUBREAPER = 36
Meter = Callable[[], tuple[float, float]]  # CPU seconds so far: Agency's, and Postgres's.


def measure(door: Callable[[Project], None], projects: list[Project], meter: Meter) -> list[str]:
    samples = []
    for project in projects:
        before, started = meter(), time.monotonic()
        door(project)
        wall, after = time.monotonic() - started, meter()
        samples.append((wall, after[0] - before[0], after[1] - before[1]))
    walls, ours, postgres = zip(*samples[1:], strict=True)  # The first one warms up.
    # The kernel counts CPU in ticks of 10 ms, which a mean smooths.
    return [f"{figure:.2f}" for figure in (median(walls), mean(ours), mean(postgres))]


def cpu_of_ended_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def meter_without_server() -> Meter:
    """Each command starts a detached Postgres. Adopting it is the only way to learn its CPU."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    postgres = 0.0

    def meter() -> tuple[float, float]:
        nonlocal postgres
        with suppress(ChildProcessError):
            while usage := os.wait3(0)[2]:
                postgres += usage.ru_utime + usage.ru_stime
        return cpu_of_ended_children() - postgres, postgres

    return meter


def by_api(project: Project) -> None:
    run = project.start(REQUEST)
    while not run["ended_at"]:
        time.sleep(POLL_SECONDS)
        run = ok(project.api.get(f"runs/{run['id']}/")).json()
    assert run["assurance"] == "verified", run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=10, help="default: %(default)s")
    times = parser.parse_args().times
    if times < 1:
        parser.error("--times must be 1 or more")
    with staged() as stage, signed_in(stage.site) as browser:
        stage.model.script(scheduler=answer, coder=answer, tester=answer)
        server, postgres = psutil.Process(stage.site.process.pid), stage.postgres()
        fresh = [[stage.project("Door") for _ in range(times + 1)] for _ in range(4)]

        def by_page(project: Project) -> None:
            page = browser.submit(f"/{project.path}", do="request", text=REQUEST)
            shown = list(browser.watch(page, until="ended the run"))
            assert "ended the run: delivered (verified)" in shown[-1], shown[-1]

        def by_terminal(project: Project) -> None:
            succeeds(stage.site.command("run", project.slug, REQUEST))

        def meter() -> tuple[float, float]:
            return cpu_of(server) + cpu_of_ended_children(), cpu_of(postgres)

        doors = {"Page": by_page, "API": by_api, "`agency run`, with a server": by_terminal}
        rows = [[name, *measure(door, fresh.pop(), meter)] for name, door in doors.items()]
        stage.site.stop()
        alone = measure(by_terminal, fresh.pop(), meter_without_server())
        rows.append(["`agency run`, with no server", *alone])
    print_table(["Door", "Wall (s)", "CPU of Agency (s)", "CPU of Postgres (s)"], *rows)
    print_machine()


if __name__ == "__main__":
    main()
