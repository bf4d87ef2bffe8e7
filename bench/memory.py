"""A worker's memory over many runs, each with a command, a file write and a check."""

import argparse
import sys
from statistics import linear_regression
from uuid import uuid4

import psutil

from bench.support.fleet import fleet_of
from bench.support.stage import Stage, print_machine, print_table, staged
from bench.support.work import answer

PROJECTS, EACH = 25, 2
FLAT = 2000  # Bytes for each run, over the second half. One kept prompt would be more.


def batch(stage: Stage) -> None:
    """In new projects, so that what is kept for each project shows too."""
    stage.model.reset()
    stage.model.script(scheduler=answer, coder=answer, tester=answer)
    projects = [stage.project(uuid4().hex) for _ in range(PROJECTS)]
    for run in [project.start(str(n + 1)) for n in range(EACH) for project in projects]:
        ended = stage.finish(run)
        assert ended["assurance"] == "verified", ended


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="default: %(default)s")
    wanted = parser.parse_args().runs
    if wanted < 4 * PROJECTS * EACH:
        parser.error(f"--runs must be {4 * PROJECTS * EACH} or more")
    samples: list[tuple[int, int, int, int]] = []
    with staged(AGENCY_WORKER_RUNS="1") as stage, fleet_of(stage, 1) as fleet:
        worker = fleet.workers[0].now
        process = psutil.Process(worker.process.pid)
        while not samples or samples[-1][0] < wanted:
            batch(stage)
            runs = worker.log.count("Now delivered")  # The server's own worker takes a few.
            memory = process.memory_info().rss
            samples.append((runs, memory, process.num_fds(), process.num_threads()))
            print(f"{runs} runs, {memory / 1e6:.1f} MB", file=sys.stderr)
    shown = [*samples[: -1 : max(1, len(samples) // 8)], samples[-1]]
    rows = ([runs, f"{memory / 1e6:.1f}", *rest] for runs, memory, *rest in shown)
    print_table(["Runs", "RSS (MB)", "Open files", "Threads"], *rows)
    late = samples[len(samples) // 2 :]
    slope = linear_regression([sample[0] for sample in late], [sample[1] for sample in late]).slope
    print(f"Growth over the second half: {slope:,.0f} bytes a run")
    print_machine()
    sys.exit(slope > FLAT)


if __name__ == "__main__":
    main()
