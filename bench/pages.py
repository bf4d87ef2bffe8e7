"""What it costs to open a long run and a long project, against small ones."""

import argparse
from contextlib import suppress

import httpx2
import psutil

from bench.support.browser import signed_in
from bench.support.stage import Json, Stage, print_machine, print_table, staged
from tests.support.long_runs import repeat_run, script_long_run

_ROUNDS = 10
_ROWS = """
    SELECT (SELECT count(*) FROM projects_event WHERE run_id = %(id)s),
        (SELECT count(*) FROM runs_envelope WHERE run_id = %(id)s),
        (SELECT count(*) FROM runs_entry JOIN runs_envelope e ON e.id = envelope_id
            WHERE run_id = %(id)s),
        (SELECT count(*) FROM runs_evidence WHERE run_id = %(id)s)
"""


def play(stage: Stage, parts: int, turns: int) -> tuple[str, Json]:
    """A run that the engine really carries, in a project of its own."""
    project = stage.project("Pages")
    script_long_run(stage.model, parts, turns)
    run = stage.finish(project.start("Build the importer.", budget={"tokens": 100_000_000}), 1800)
    assert run["status"] == "delivered", run
    return f"/projects/{project.slug}/", run


def cpu(stage: Stage) -> float:
    """Seconds that the server and Postgres have used."""
    total = sum(psutil.Process(stage.site.process.pid).cpu_times()[:2])
    total += sum(stage.postgres().cpu_times()[:4])
    for process in stage.postgres().children():
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return float(total)


def costs(stage: Stage, http: httpx2.Client, paths: list[str], times: int) -> list[float]:
    """Milliseconds for one opening of each. They take turns, so that load falls on all alike."""
    totals = dict.fromkeys(paths, 0.0)
    for path in paths:
        http.get(path).raise_for_status()
    for path in paths * _ROUNDS:
        before = cpu(stage)
        for _ in range(times):
            http.get(path).raise_for_status()
        totals[path] += cpu(stage) - before
    return [1000 * totals[path] / (_ROUNDS * times) for path in paths]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=5, help="openings in each of ten rounds")
    times = parser.parse_args().times
    with staged() as stage, signed_in(stage.site) as browser, stage.connect() as database:
        runs = [play(stage, 1, 1)[1], play(stage, 20, 12)[1]]
        projects = {count: play(stage, 1, 0) for count in (1, 20, 1000)}
        for count, (_, run) in projects.items():
            repeat_run(database, run, count)
        database.execute("ANALYZE")
        rows = "Run of {:,} events, {} envelopes, {:,} journal entries, {} checks"
        groups = [
            {
                f"/runs/{run['id']}/": rows.format(*database.execute(_ROWS, run).fetchall()[0])
                for run in runs
            },
            {path: f"Project of {count:,} run(s)" for count, (path, _) in projects.items()},
        ]
        table = []
        for names in groups:
            found = costs(stage, browser.http, list(names), times)
            for name, cost in zip(names.values(), found, strict=True):
                table.append([name, f"{cost:.0f}", f"{cost / found[0]:.2f}"])
    print_table(["Page", "CPU (ms)", "Against the smallest"], *table)
    print_machine()


if __name__ == "__main__":
    main()
