"""What run 100 costs against run 10, where each run adds a module, a test file and a check."""

import argparse
from statistics import median
from typing import NamedTuple

import psutil

from bench.support.stage import Stage, duration, print_machine, print_table, staged
from tests.support.replies import delivers, passes, plans

STYLES = {  # A style's checks take turns.
    "suite": ["pytest -q"],
    "file": ["pytest -q test_{n}.py"],
    "script": ["python test_{n}.py", "python -c 'from m{n} import f; assert f(1) == {n} + 1'"],
}
MODULE = "def f(x):\n    return x + {n}\n"
TEST = """\
from m{n} import f


def test_f():
    assert f(1) == {n} + 1


if __name__ == "__main__":
    test_f()
"""


HEADINGS = ["Wall (s)", "CPU of Agency (s)", "CPU of checks (s)", "Commands", "Prompt characters"]


class Cost(NamedTuple):
    wall: float
    own_cpu: float
    checks_cpu: float
    commands: int
    prompts: int  # Characters in the first message of the scheduler, the coder and the tester.


def grow(stage: Stage, checks: list[str], runs: int) -> list[Cost]:
    project, costs = stage.project("History"), []
    server = psutil.Process(stage.site.process.pid)
    for n in range(1, runs + 1):
        files = {f"m{n}.py": MODULE.format(n=n), f"test_{n}.py": TEST.format(n=n)}
        request = f"Add the module m{n}, whose function f adds {n} to a number."
        stage.model.reset()
        stage.model.script(
            scheduler=[plans(request)],
            coder=[delivers(files, f"Added m{n}.f, which adds {n}, and its test in test_{n}.py.")],
            tester=[passes(checks[n % len(checks)].format(n=n))],
        )
        before = server.cpu_times()
        run = stage.finish(project.start(request))
        used = [now - then for now, then in zip(server.cpu_times(), before, strict=True)]
        assert run["assurance"] == "verified", run
        stage.model.assert_complete()
        commands = sum(not each["reused"] for each in project.list("evidence", run))
        prompts = sum(len(asked.text) for asked in stage.model.requests)
        costs.append(Cost(duration(run), sum(used[:2]), sum(used[2:4]), commands, prompts))
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="default: %(default)s")
    parser.add_argument("--style", choices=STYLES, action="append", help="default: all")
    options = parser.parse_args()
    if options.runs < 10:
        parser.error("--runs must be 10 or more")
    marks = sorted({10, options.runs})
    rows = []
    with staged() as stage:
        for style in options.style or STYLES:
            costs = grow(stage, STYLES[style], options.runs)
            for mark in marks:
                last_three = list(zip(*costs[mark - 3 : mark], strict=True))
                times = [f"{median(values):.1f}" for values in last_three[:3]]
                rows.append([style, mark, *times, *costs[mark - 1][3:]])
    print_table(["Style", "Run", *HEADINGS], *rows)
    print_machine()


if __name__ == "__main__":
    main()
