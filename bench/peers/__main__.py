"""Agency and other frameworks side by side, on one scripted request of 8 model calls."""

import argparse
import os
import sys
from collections import defaultdict
from pathlib import Path

from bench.peers.contenders import OURS, PEERS, started
from bench.peers.rows import ROWS, SHARED, Trial
from bench.peers.stub import serving
from bench.support.stage import print_machine, print_table

MOST_AT_ONCE = 1000


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.peers", description=__doc__)
    everyone, cache = [OURS, *PEERS], Path.home() / ".cache" / "agency-bench"
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=[*ROWS], help="default: all")
    parser.add_argument(
        "--only", nargs="+", choices=everyone, default=everyone, help="default: all"
    )
    parser.add_argument("--at-once", type=int, default=200, help="default: %(default)s")
    parser.add_argument("--environments", type=Path, default=cache, help="default: %(default)s")
    options = parser.parse_args()
    if not 1 <= options.at_once <= MOST_AT_ONCE:
        parser.error(f"--at-once must be from 1 to {MOST_AT_ONCE:,}")
    trials = [
        (r, name) for r in options.rows for name in options.only if name == OURS or r in SHARED
    ]
    if not trials:
        parser.error(f"these rows measure only {OURS}")
    table = defaultdict[str, dict[str, str]](dict)
    with serving() as stub:
        for row, name in trials:
            with started(name, stub.url, options.environments.resolve()) as contender:
                for label, figure in ROWS[row](Trial(contender, stub, options.at_once)):
                    table[label][name] = figure
                    load = os.getloadavg()[0]
                    print(f"{name}: {label}: {figure}, at load {load:.1f}", file=sys.stderr)
    rows = ([label, *(got.get(name, "") for name in options.only)] for label, got in table.items())
    print_table(["Measure", *options.only], *rows)
    print_machine()


if __name__ == "__main__":
    main()
