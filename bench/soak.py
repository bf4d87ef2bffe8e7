"""Requests on three workers that are killed and paused at random, while Postgres restarts twice."""

import argparse
import random
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psycopg

from bench.support import audit
from bench.support.browser import Browser, signed_in
from bench.support.cancelling import cancel_command, cancel_model_call
from bench.support.fleet import Fleet, fleet_of
from bench.support.stage import USER, Json, print_machine, print_table, staged
from bench.support.work import MODEL_CALLS, answer
from tests.support.model import Request
from tests.support.site import until

WORKERS, WATCHED = 3, 5
RECOVERY_SECONDS, CANCEL_SECONDS, STUCK_SECONDS = 30, 1, 180
_STATE = """
    SELECT (SELECT count(*) FROM runs_run WHERE ended_at IS NOT NULL), count(*)
    FROM pg_stat_activity WHERE backend_type = 'client backend' AND application_name <> %s
"""


def supervise(fleet: Fleet, total: int) -> int:
    """Wait for every run, and restart Postgres on the way. Returns the peak of connections."""
    # A clean shutdown, and then one that needs crash recovery.
    restarts = [(total // 3, signal.SIGINT), (total * 2 // 3, signal.SIGQUIT)]
    ended, peak, moved = 0, 0, time.monotonic()
    while ended < total and time.monotonic() - moved < STUCK_SECONDS:
        time.sleep(0.2)
        with suppress(psycopg.OperationalError), fleet.stage.connect() as database:
            [(now, connections)] = database.execute(_STATE, [USER]).fetchall()
            moved = time.monotonic() if now > ended else moved
            ended, peak = now, max(peak, connections)
            if restarts and ended >= restarts[0][0]:
                fleet.restart_postgres(restarts.pop(0)[1])
    return peak


def follow(browser: Browser, runs: list[Json]) -> list[list[str]]:
    """Open each run's page in turn, and stay until it says that the run has ended."""
    return [list(browser.watch(run["url"], until="ended the run")) for run in runs]


def soak(fleet: Fleet, browser: Browser, count: int, each: int, seed: int) -> Iterator[str]:
    """Prints the figures, and yields each violation."""
    stage, started, queued = fleet.stage, time.monotonic(), threading.Event()

    def slowly(request: Request) -> object:
        """No run gets ahead of the mishaps, and they fall in model calls and commands too."""
        queued.wait()
        return answer(request, pause=random.uniform(0.2, 1))

    stage.model.script(scheduler=slowly, coder=slowly, tester=slowly)
    projects = [stage.project(f"Soak {number}") for number in range(count)]
    with ThreadPoolExecutor(2 * WATCHED + len(fleet.members)) as threads:
        try:
            opened = [browser.watch(f"/{project.path}") for project in projects[:WATCHED]]
            for page in opened:
                next(page)
            project_pages = [threads.submit(list, page) for page in opened]
            runs = [[project.start(str(n + 1)) for n in range(each)] for project in projects]
            queued.set()
            run_pages = [threads.submit(follow, browser, own) for own in runs[:WATCHED]]
            disturbers = [
                threads.submit(fleet.disturb, member, random.Random(f"{seed} {number}"))
                for number, member in enumerate(fleet.members)
            ]
            peak, seconds = supervise(fleet, count * each), time.monotonic() - started
            fleet.calm.set()
            for disturber in disturbers:
                disturber.result()
            time.sleep(15)  # Longer than a page waits to connect again, and a worker to sweep.
        finally:
            fleet.calm.set()
            browser.closed.set()

    events = [project.list("events") for project in projects]
    for project, own in zip(projects, events, strict=True):
        yield from audit.of_project(project, own, each)
    for number, (project_page, pages) in enumerate(zip(project_pages, run_pages, strict=True)):
        yield from audit.of_project_page(projects[number].slug, project_page.result(), each)
        for run, shown in zip(runs[number], pages.result(), strict=True):
            yield from audit.of_run_page(run, shown, events[number])

    every = [event for own in events for event in own]
    recoveries = list(audit.recoveries(fleet.mishaps, every))
    undisturbed = max((took for took, again in recoveries if not again), default=0)
    if undisturbed > RECOVERY_SECONDS:
        yield f"A run took {undisturbed:.0f} s to carry on after a kill"
    repeated = len(stage.model.requests) - MODEL_CALLS * count * each
    cancels = cancel_command(fleet), cancel_model_call(fleet)
    if max(cancels) > CANCEL_SECONDS:
        yield f"A cancel took {max(cancels):.1f} s"
    with suppress(AssertionError):
        until(lambda: not fleet.leftovers(), 5)
    yield from (f"Left behind: {thing}" for thing in fleet.leftovers())
    for life in (life for member in fleet.members for life in member.lives):
        if " in the engine\n" in life.log:
            yield f"An error in the engine:\n{life.log}"

    mishaps = Counter(mishap.kind for mishap in fleet.mishaps)
    ends = [event["data"]["status"] for event in every if event["kind"] == "run.ended"]
    pushes = sum(len(shown) - 1 for pages in run_pages for shown in pages.result())
    pushes += sum(len(page.result()) for page in project_pages)
    print_table(
        ["What", "Figure"],
        ["Delivered", f"{ends.count('delivered')} of {count * each}, in {seconds:.0f} s"],
        [
            "Kills, pauses, Postgres restarts",
            f"{mishaps['kill']}, {mishaps['pause']}, {mishaps['restart']}",
        ],
        ["Runs taken over", sum(event["kind"] == "run.resumed" for event in every)],
        ["Model calls made again", f"{repeated}, on top of {MODEL_CALLS * count * each}"],
        ["Events", len(every)],
        ["Pushes to pages, and reconnections", f"{pushes}, {browser.reconnections}"],
        ["Longest from a kill to the next step", f"{undisturbed:.1f} s"],
        ["The same, with further mishaps", f"{max(recoveries, default=[0])[0]:.1f} s"],
        ["Peak of Postgres connections", peak],
        ["Slowest cancel of a command", f"{cancels[0]:.2f} s"],
        ["Slowest cancel of a model call", f"{cancels[1]:.2f} s"],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", type=int, default=20, help="default: %(default)s")
    parser.add_argument("--each", type=int, default=10, help="requests, default: %(default)s")
    parser.add_argument("--seed", type=int, default=1, help="chooses the kills and pauses")
    options = parser.parse_args()
    # A server always holds a worker too. With room for one run, it leaves the rest to the three.
    with (
        staged(AGENCY_WORKER_RUNS="1") as stage,
        fleet_of(stage, WORKERS) as fleet,
        signed_in(stage.site) as browser,
    ):
        violations = list(soak(fleet, browser, options.projects, options.each, options.seed))
    print_machine()
    print("\n".join(violations) or "No violations.")
    sys.exit(bool(violations))


if __name__ == "__main__":
    main()
