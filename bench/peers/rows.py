"""The measures. Each takes a contender that has just started, and yields labelled figures."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from uuid import uuid4

import psycopg

from bench.peers.contenders import Contender
from bench.peers.stub import Stub
from bench.peers.workload import CALLS, Workload
from bench.support.cpu import cpu_of, own_cpu

Figures = Iterator[tuple[str, str]]
WARM, SAMPLES, HISTORY, LONG_HISTORY = 10, 30, 31, 100


class Cost(NamedTuple):
    """Seconds."""

    wall: float
    own: float
    postgres: float
    commands: float


@dataclass
class Trial:
    who: Contender
    stub: Stub
    at_once: int

    def begin(self, workload: Workload) -> None:
        self.stub.begin(Workload(code=workload.code))
        for _ in range(WARM):
            self.ask(self.projects(1))
        self.stub.begin(workload)

    def projects(self, count: int) -> list[str]:
        return [self.who.new_project(uuid4().hex) for _ in range(count)]

    def ask(self, projects: Sequence[str]) -> Cost:
        """One request in each, all at once."""
        calls, before = len(self.stub.bodies), self._meter()
        text = f"Request {calls // CALLS + 1}: add a page that lists the orders, with tests."
        passed = self.who.ask([(project, text) for project in projects])
        cost = Cost(*(now - then for now, then in zip(self._meter(), before, strict=True)))
        calls = len(self.stub.bodies) - calls
        if (passed, calls) != (len(projects), len(projects) * self.stub.workload.calls):
            raise SystemExit(f"Off script: {passed} of {len(projects)} passed, in {calls} calls.")
        return cost

    def stored(self) -> int:
        """Bytes of every table with its indexes, after Postgres's own compression."""
        if not self.who.cluster:
            return 0
        with psycopg.connect(self.who.cluster.url()) as database:
            sizes = "SELECT pg_total_relation_size(relid) FROM pg_stat_user_tables"
            return sum(size for (size,) in database.execute(sizes))

    def _meter(self) -> Cost:
        process, postgres = self.who.process, self.who.postgres
        database = cpu_of(postgres) if postgres else 0
        return Cost(time.monotonic(), own_cpu(process), database, sum(process.cpu_times()[2:4]))


def _per_call(costs: Sequence[Cost]) -> str:
    _, own, postgres, _ = (mean(column) * 1000 / CALLS for column in zip(*costs, strict=True))
    return f"{own + postgres:.1f} ({own:.1f} + {postgres:.1f})"


def cpu(trial: Trial) -> Figures:
    for kind in ("code", "text"):
        trial.begin(Workload(code=kind == "code"))
        costs = [trial.ask([project]) for project in trial.projects(SAMPLES)]
        yield f"CPU for each call, {kind} (ms, process + Postgres)", _per_call(costs)
        commands = mean(cost.commands for cost in costs) * 1000 / CALLS
        yield f"The commands' own CPU, {kind} (ms for each call)", f"{commands:.1f}"


def history(trial: Trial) -> Figures:
    trial.begin(Workload())
    project, empty = trial.projects(1), trial.stored()
    costs = [trial.ask(project) for _ in range(HISTORY)]
    prompts = trial.stub.prompts(slice(None))
    yield "CPU for each call, follow-ups 26 to 30 (ms)", _per_call(costs[-5:])
    yield f"Prompts of {HISTORY} requests (kB)", f"{prompts.total / 1000:,.0f}"
    yield "Of those, missed by a prefix cache (kB)", f"{prompts.missed / 1000:,.0f}"
    if trial.who.cluster:
        yield f"Stored by {HISTORY} requests (MB)", f"{(trial.stored() - empty) / 1e6:.2f}"


def crowd(trial: Trial) -> Figures:
    trial.begin(Workload(code=False, latency=1))
    cost = trial.ask(trial.projects(trial.at_once))
    status = Path(f"/proc/{trial.who.process.pid}/status").read_text()
    peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024
    yield f"{trial.at_once:,} requests at once (s)", f"{cost.wall:.1f}"
    parts = " + ".join(f"{seconds:.1f}" for seconds in cost[1:])
    yield "Their CPU (s, process + Postgres + commands)", parts
    yield "Their peak memory (MB)", f"{peak / 1e6:.0f}"


def growth(trial: Trial) -> Figures:
    trial.begin(Workload(code=False))
    project, sizes = trial.projects(1), [trial.stored()]
    for _ in range(2):
        for _ in range(LONG_HISTORY // 2):
            trial.ask(project)
        sizes.append(trial.stored())
    early, late = (
        trial.stub.prompts(slice((n - 1) * CALLS, n * CALLS)) for n in (10, LONG_HISTORY)
    )
    label = f"Prompts of request 10, and of request {LONG_HISTORY} (kB)"
    yield label, f"{early.total / 1000:.1f}, {late.total / 1000:.1f}"
    halves = f"{(sizes[1] - sizes[0]) / 1e6:.2f}, {(sizes[2] - sizes[1]) / 1e6:.2f}"
    yield f"Stored by the first {LONG_HISTORY // 2} requests, and by the next (MB)", halves


def tasks(trial: Trial) -> Figures:
    walls = []
    for in_sequence in (False, True):
        trial.begin(Workload(code=False, latency=1, tasks=4, in_sequence=in_sequence))
        walls.append(trial.ask(trial.projects(1)).wall)
    yield "Four tasks side by side, and in sequence (s)", f"{walls[0]:.1f}, {walls[1]:.1f}"


SHARED: dict[str, Callable[[Trial], Figures]] = {"cpu": cpu, "history": history, "crowd": crowd}
ROWS = SHARED | {"growth": growth, "tasks": tasks}
