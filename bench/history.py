"""What run 100 costs against run 10, where each run adds a module, a test file and a check."""

import argparse
from dataclasses import dataclass
from statistics import median

from bench.support.stage import Stage, duration, print_machine, print_table, staged
from tests.support.replies import delivers, passes, plans

STYLES = {
    "suite": "pytest -q",
    "file": "pytest -q test_{n}.py",
    "script": "python test_{n}.py",
    "inline": "python -c 'from m{n} import f; assert f(1) == {n} + 1'",
}
MODULE = "def f(x):\n    return x + {n}\n"
TEST = """\
from m{n} import f


def test_f():
    assert f(1) == {n} + 1


if __name__ == "__main__":
    test_f()
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    commands: int
    prompts: int  # Characters in the first message of the scheduler, the coder and the tester.


def grow(stage: Stage, check: str, runs: int) -> list[Cost]:
    project, costs = stage.project(check), []
    for n in range(1, runs + 1):
        files = {f"m{n}.py": MODULE.format(n=n), f"test_{n}.py": TEST.format(n=n)}
        request = f"Add the module m{n}, whose function f adds {n} to a number."
        stage.model.reset()
        stage.model.script(
            scheduler=[plans(request)],
            coder=[delivers(files, f"Added m{n}.f, which adds {n}, and its test in test_{n}.py.")],
            tester=[passes(check.format(n=n))],
        )
        run = stage.finish(project.start(request))
        assert run["assurance"] == "verified", run
        stage.model.assert_complete()
        commands = sum(not each["reused"] for each in project.list("evidence", run))
        prompts = sum(len(asked.text) for asked in stage.model.requests)
        costs.append(Cost(duration(run), commands, prompts))
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="default: %(default)s")
    parser.add_argument("--style", choices=STYLES, action="append", help="default: all")
    options = parser.parse_args()
    if options.runs < 10:
        parser.error("--runs must be 10 or more")
    marks = sorted({10, max(10, options.runs // 2), options.runs})
    rows = []
    with staged() as stage:
        for style in options.style or STYLES:
            costs = grow(stage, STYLES[style], options.runs)
            for mark in marks:
                seconds = median(cost.seconds for cost in costs[mark - 3 : mark])
                cost, check = costs[mark - 1], STYLES[style].format(n="N")
                rows.append([f"`{check}`", mark, f"{seconds:.1f}", cost.commands, cost.prompts])
    print_table(["Check", "Run", "Seconds (median of 3)", "Commands", "Prompt characters"], *rows)
    print_machine()


if __name__ == "__main__":
    main()
