"""What a push, a clone, a search and a one-line edit cost in a small project and a large one."""

import argparse
import random
import resource
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from statistics import median
from typing import NamedTuple

import psutil

from bench.support.stage import Stage, print_machine, print_table, staged
from tests.support.git import GitServer, Repo, address
from tests.support.replies import calls, gives_up, passes, plans
from tests.support.site import Project, until

CHECK = "pytest -q tests"
TEST = "from app import rate\n\n\ndef test_rate():\n    assert rate({n}) == {n} * 2\n"
APP = "def rate(x):\n    return x * 2 if x < {n} else 0\n"


class Cost(NamedTuple):
    wall: float
    cpu: float


def cpu_seconds(stage: Stage) -> float:
    """Of the server, its commands, Postgres and git. An ended process counts in its parent."""
    total = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    roots = [psutil.Process(stage.site.process.pid), stage.postgres()]
    for process in {each for root in roots for each in [root, *root.children(recursive=True)]}:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def sources(count: int) -> dict[str, str]:
    """Modules of about 4 KB, ten to a folder, no two alike."""
    dice, files = random.Random(count), {"app.py": APP.format(n=1)}
    files["tests/test_0.py"] = TEST.format(n=0)
    for n in range(count - len(files)):
        numbers = (dice.randrange(10**6) for _ in range(80))
        text = "".join(f"def step_{x}(value):\n    return value + {x}\n\n\n" for x in numbers)
        files[f"lib/p{n // 100}/q{n // 10 % 10}/m{n}.py"] = text
    return files


class Trial:
    """One repository. Each round pushes it to a new project."""

    def __init__(self, stage: Stage, git: GitServer, count: int) -> None:
        self.stage, self.git, self.count = stage, git, count
        self.costs: dict[str, list[Cost]] = defaultdict(list)
        self.repo = Repo(stage.folder / f"source-{count}")
        self.repo("config", "gc.auto", "0")
        self.repo.commit(sources(count))
        self.repo("repack", "-adq")

    def round(self, number: int) -> None:
        stage, name = self.stage, f"{self.count}-{number}"
        project = stage.project(f"Size {name}")
        url = address(stage.site, stage.api, project.slug)
        with self._timed("Push"):
            self.repo("push", url, "main")
        proposal = f"{project.path}checks/proposed/"
        until(lambda: stage.api.get(proposal).json().get("status") != "trying", 600)
        self._settle()
        with self._timed("Clone"):
            Repo(stage.folder / f"ours-{name}", url)
        with self._timed("Clone from git's own server"):
            Repo(stage.folder / f"gits-{name}", f"http://{self.git.host}/{self.repo.folder.name}")
        project.add("checks", command=CHECK)
        self._ask(project, "A run that only gives up")
        self._ask(project, "… after one command (a checkout)", calls("run", command="true"))
        self._ask(project, "… after 21 commands", *_commands(21))
        self._ask(project, "… after a search of all files", calls("search_files", pattern="absent"))
        self._edit(project)

    def _ask(self, project: Project, label: str, *steps: list[object]) -> None:
        self.stage.model.reset()
        self.stage.model.script(coder=[[call for step in steps for call in step] + gives_up()])
        with self._timed(label):
            run = self.stage.finish(project.start(intent="write_code"))
            self._settle()
        assert run["reason_code"] == "gave_up", run

    def _edit(self, project: Project) -> None:
        edit = calls("edit_file", path="app.py", old="x < 1 ", new="x < 2 ")
        test = calls("write_file", path="tests/test_1.py", content=TEST.format(n=1))
        delivery = calls("deliver", files=["app.py"], conclusions="Done.")
        self.stage.model.reset()
        self.stage.model.script(
            scheduler=[plans()], coder=[edit + delivery], tester=[test + passes(CHECK)]
        )
        with self._timed("A one-line edit and its gate"):
            run = self.stage.finish(project.start())
            self._settle()
        assert run["assurance"] == "verified", run

    def _settle(self) -> None:
        """Removing its checkouts is part of what a run costs."""
        scratch = self.stage.folder / "site" / "scratch"
        until(lambda: all(path.name.startswith("tools-") for path in scratch.glob("*/*")))

    @contextmanager
    def _timed(self, label: str) -> Iterator[None]:
        cpu, started = cpu_seconds(self.stage), time.monotonic()
        yield
        self.costs[label].append(Cost(time.monotonic() - started, cpu_seconds(self.stage) - cpu))

    def typical(self, label: str) -> Cost:
        return Cost(*map(median, zip(*self.costs[label], strict=True)))


def _commands(count: int) -> list[list[object]]:
    return [calls("run", command=f"echo {n} > note.txt") for n in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs=2, default=[500, 5000], metavar="N")
    parser.add_argument("--rounds", type=int, default=3, help="default: %(default)s")
    options = parser.parse_args()
    if options.rounds < 1 or not 2 <= options.files[0] < options.files[1]:
        parser.error("give one round or more, and two sizes of which the first is the smaller")
    with staged() as stage, GitServer(stage.folder) as git:
        small, large = trials = [Trial(stage, git, count) for count in options.files]
        stage.model.script(coder=[gives_up()])  # A server's first run also pays for its imports.
        stage.finish(stage.project("Warm").start(intent="write_code"))
        for number in range(options.rounds):
            for trial in trials:  # In turns, so that a change in the machine's load hits both.
                trial.round(number)
    heading = [f"{kind}, {t.count:,} files (s)" for kind in ("Wall", "CPU") for t in trials]
    rows = []
    for label in small.costs:
        pairs = list(zip(small.typical(label), large.typical(label), strict=True))
        ratios = (f"{more / less:.1f}" if less else "" for less, more in pairs)
        rows.append([label, *(f"{value:.2f}" for pair in pairs for value in pair), *ratios])
    print_table(["Median", *heading, "Wall ratio", "CPU ratio"], *rows)
    print_machine()


if __name__ == "__main__":
    main()
