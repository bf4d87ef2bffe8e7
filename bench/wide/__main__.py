import argparse
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

import django

from bench import wide
from bench.support.browser import signed_in
from bench.support.stage import Stage, print_machine, print_table, staged
from bench.wide.timing import Cost, measure
from tests.support.git import GitServer

_HEADING = ["CPU, small (ms)", "CPU, large", "Ratio", "Wall, small (ms)", "Wall, large"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.wide", description=wide.__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="default: %(default)s")
    parser.add_argument("--files", type=int, default=5000, help="default: %(default)s")
    parser.add_argument("--only", default="", metavar="REGEX", help="rows whose name matches")
    parser.add_argument("--worst", type=int, metavar="N", help="print only N rows of each table")
    options = parser.parse_args()
    if options.runs < 3 or options.files < 1 or (options.worst or 0) < 0:
        parser.error("give three runs or more, one file or more, and no negative number")
    try:
        only = re.compile(options.only)
    except re.error as error:
        parser.error(f"--only: {error}")
    with staged() as stage:
        for title, rows in _tables(stage, options.runs, options.files, only):
            _print(title, rows, options.worst)
    print_machine()


def _tables(
    stage: Stage, runs: int, files: int, only: re.Pattern[str]
) -> Iterator[tuple[str, dict[str, list[Cost]]]]:
    os.environ.clear()
    os.environ.update(stage.site.env, DJANGO_SETTINGS_MODULE="agency.settings")
    django.setup()
    from agency.startup import database
    from bench.wide import acts
    from bench.wide.reads import reads
    from bench.wide.seeding import seed

    print("Seeding the projects.", file=sys.stderr)
    with database():
        both = [seed(stage, "Small", 10, 50, parts=1), seed(stage, "Large", runs, files, parts=8)]
    with ExitStack() as stack:
        stack.enter_context(stage.connect()).execute("VACUUM ANALYZE")
        browser = stack.enter_context(signed_in(stage.site))
        gets = list(reads(browser.http, stage.api))
        tables = {
            "Page": [probe for probe in gets if "/api/" not in probe.name],
            "API": [probe for probe in gets if "/api/" in probe.name],
            "Terminal": list(acts.terminal(stage)),
            "Git": list(acts.git(stage, stack.enter_context(GitServer(stage.folder)))),
            "Run": list(acts.runs(stage)),
            "Write": list(acts.writes(stage, browser)),
            "Start": list(acts.starts(stage, stack.enter_context(ExitStack()))),
        }
        for title, probes in tables.items():
            subjects = both[:1] if title == "Start" else both
            wanted = (probe for probe in probes if only.search(probe.name))
            if rows := {probe.name: measure(stage, probe, subjects) for probe in wanted}:
                yield title, rows


def _print(title: str, rows: dict[str, list[Cost]], most: int | None) -> None:
    """The worst first. The rows that are left out become one, with the highest of each figure."""
    ranked = sorted(rows.items(), key=lambda row: -row[1][-1].cpu)
    shown = [[name, *_cells(costs)] for name, costs in ranked[:most]]
    if rest := [costs for _, costs in ranked[len(shown) :]]:
        highest = [Cost(*map(max, zip(*side, strict=True))) for side in zip(*rest, strict=True)]
        shown.append([f"The other {len(rest)}, at most", *_cells(highest, ratio=False)])
    heading = _HEADING if len(ranked[0][1]) > 1 else ["CPU (ms)", "Wall (ms)"]
    print_table([title, *heading], *shown)


def _cells(costs: list[Cost], ratio: bool = True) -> Iterable[str]:
    cpu, wall = ([f"{1000 * value:,.0f}" for value in side] for side in zip(*costs, strict=True))
    growth = [f"{more.cpu / costs[0].cpu:.1f}" * ratio for more in costs[1:]]
    return [*cpu, *growth, *wall]


if __name__ == "__main__":
    main()
