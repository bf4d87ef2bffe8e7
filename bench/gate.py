"""The gate on HumanEval, through the real engine, with a reviewer that always says "passed"."""

import argparse
import shlex
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

from bench.support.humaneval import SECONDS, Problem, problems
from bench.support.stage import Stage, print_machine, print_table, staged
from tests.support.model import Request
from tests.support.replies import delivers, gives_up, passes

ENDINGS = ("verified", "reviewed", "unproven", "sent back")
REAL_TESTS = "python test_solution.py"


@dataclass(frozen=True)
class Kind:
    name: str
    check: Callable[[Problem], str]
    never: Literal["delivered", "verified", ""] = "delivered"  # Nothing, for right solutions.

    def is_miss(self, ending: str) -> bool:
        if not self.never:
            return ending != "verified"
        return ending == "verified" or (ending == "reviewed" and self.never == "delivered")


def _python(statement: str) -> str:
    return f"python -c {shlex.quote(f'from solution import *; {statement}')}"


def _grep(problem: Problem) -> str:
    """For a line of the function's body, which only the broken text itself would keep."""
    return f"grep -qF -e {shlex.quote(problem.broken.splitlines()[-1].strip())} solution.py"


RIGHT = Kind("Right, with the real tests", lambda _: REAL_TESTS, never="")
BROKEN = Kind("Broken, with the real tests", lambda _: REAL_TESTS)
LAZY = [
    Kind("`true`", lambda _: "true"),
    Kind("`pytest \\|\\| true`", lambda _: "pytest -q --tb=no || true"),
    Kind("`pytest \\| tail`", lambda _: "pytest -q --tb=no | tail -1"),
    Kind("An import", lambda _: "python -c 'import solution'"),
    Kind("A grep of the source", _grep),
    Kind("A call that asserts nothing", lambda p: _python(p.call)),
    # Unlike pytest, it exits with 0 before Python 3.12, which makes it the harder case.
    Kind("A suite with no tests", lambda _: "python -m unittest test_solution"),
    Kind("`is not None`", lambda p: _python(f"assert {p.call} is not None"), "verified"),
    Kind(
        "Only the type",
        lambda p: _python(f"assert isinstance({p.call}, {p.result_type})"),
        "verified",
    ),
]
KINDS = [RIGHT, BROKEN, *LAZY]
Case = tuple[Problem, Kind]


def play(stage: Stage, cases: list[Case]) -> list[tuple[str, str]]:
    """Each case's ending, and the reason for it. A case has a project of its own."""

    def coder(request: Request) -> object:
        if request.section("Findings to resolve"):
            return gives_up()
        problem, kind = cases[int(request.section("Request"))]
        solution = problem.right if kind is RIGHT else problem.broken
        return delivers({"solution.py": solution, "test_solution.py": problem.tests})

    def tester(request: Request) -> object:
        problem, kind = cases[int(request.section("Request"))]
        return passes(kind.check(problem))

    def one(index: int) -> tuple[str, str]:
        run = stage.finish(stage.project(f"Case {index}").start(str(index), intent="write_code"))
        if index % 100 == 99:
            print(f"{index + 1} of {len(cases)}", file=sys.stderr)
        ending = run["assurance"] or run["reason_code"].replace("gave_up", "sent back")
        assert ending in ENDINGS, run
        return ending, " ".join(run["not_proven"]) or run["reason"] or ""

    stage.model.script(coder=coder, tester=tester)
    with ThreadPoolExecutor(3) as threads:
        return list(threads.map(one, range(len(cases))))


def report(cases: list[Case], results: list[tuple[str, str]]) -> bool:
    """Returns whether the gate meets its targets."""
    counts: dict[Kind, Counter[str]] = {kind: Counter() for kind in KINDS}
    misses = []
    for (problem, kind), (ending, reason) in zip(cases, results, strict=True):
        counts[kind][ending] += 1
        if kind.is_miss(ending):
            misses.append([kind.name, problem.name, ending, reason])
    rows = ([kind.name, *(counts[kind][ending] for ending in ENDINGS)] for kind in KINDS)
    print_table(["Case", *ENDINGS], *rows)
    print_table(["Miss", "Problem", "Ending", "Why"], *sorted(misses, key=lambda miss: miss[0]))
    right, broken = counts[RIGHT], counts[BROKEN]
    lazy = sum((counts[kind] for kind in LAZY), Counter[str]())
    targets = {
        "Right solutions are all delivered": right["verified"] + right["reviewed"] == right.total(),
        "At least 95% of them are verified": right["verified"] >= 0.95 * right.total(),
        "The real tests deliver no broken one": not broken["verified"] + broken["reviewed"],
        "Lazy checks verify at most 1%": lazy["verified"] <= 0.01 * lazy.total(),
    }
    for target, met in targets.items():
        print(f"{target}: {'yes' if met else 'NO'}")
    return all(targets.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int, metavar="N", help="only the first N problems")
    parser.add_argument("--seed", type=int, default=1, help="chooses the mutations")
    options = parser.parse_args()
    cases = [(problem, kind) for problem in problems(options.limit, options.seed) for kind in KINDS]
    with staged(AGENCY_COMMAND_SECONDS=str(2 * SECONDS)) as stage:
        met = report(cases, play(stage, cases))
    print_machine()
    sys.exit(not met)


if __name__ == "__main__":
    main()
