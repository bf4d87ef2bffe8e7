"""Timing one act on each project."""

import resource
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

import psutil

from bench.support.stage import Stage

if TYPE_CHECKING:
    from bench.wide.seeding import Subject

_MOST_ROUNDS, _ENOUGH_SECONDS = 3, 1


class Cost(NamedTuple):
    cpu: float
    wall: float


@dataclass
class Probe:
    name: str
    act: Callable[["Subject"], object]
    before: Callable[["Subject"], object] = id  # Neither this nor `after` is timed.
    after: Callable[["Subject"], object] = id


def measure(stage: Stage, probe: Probe, subjects: Sequence["Subject"]) -> list[Cost]:
    """Medians. The projects take turns, so that a change in the machine's load hits all."""
    rounds: list[list[Cost]] = []
    deadline = time.monotonic() + _ENOUGH_SECONDS
    while not rounds or (len(rounds) < _MOST_ROUNDS and time.monotonic() < deadline):
        rounds.append([_once(stage, probe, subject) for subject in subjects])
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def _once(stage: Stage, probe: Probe, subject: "Subject") -> Cost:
    probe.before(subject)
    cpu, started = _cpu_seconds(stage), time.monotonic()
    probe.act(subject)
    wall = time.monotonic() - started
    cost = Cost(_cpu_seconds(stage) - cpu, wall)
    probe.after(subject)
    return cost


def _cpu_seconds(stage: Stage) -> float:
    """Of the server, Postgres, git and every command. An ended process counts in its parent."""
    total = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    roots = [psutil.Process(), stage.postgres()]
    for process in {roots[1], *(each for root in roots for each in root.children(recursive=True))}:
        with suppress(psutil.NoSuchProcess, OSError):
            # The process's own clock, as clock_getcpuclockid names it. /proc counts in 10 ms.
            total += time.clock_gettime(~process.pid << 3 | 2) + sum(process.cpu_times()[2:4])
    return total
