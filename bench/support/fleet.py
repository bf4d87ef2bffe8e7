"""A server and its workers, and the mishaps that they must outlast."""

import random
import re
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import psutil

from agency.postgres.sharing import using
from bench.support.stage import Stage
from tests.support.site import Process, Site, environment


@dataclass(frozen=True)
class Mishap:
    kind: str
    at: float
    runs: frozenset[str] = frozenset()  # Those that the process was carrying.


@dataclass
class Member:
    start: Callable[[], Process]
    lives: list[Process]

    @property
    def now(self) -> Process:
        return self.lives[-1]

    def carrying(self) -> frozenset[str]:
        said = dict(re.findall(r"run=(\S+) (Taken up|Now|No longer)", self.now.log))
        return frozenset(run for run, last in said.items() if last == "Taken up")

    def restart(self) -> None:
        """Again and again, as a service manager would: it does not start without Postgres."""
        for _ in range(60):
            with suppress(AssertionError):
                self.lives.append(self.start())
                return
            time.sleep(1)
        self.lives.append(self.start())


@dataclass
class Fleet:
    stage: Stage
    server: Member
    workers: list[Member]
    mishaps: list[Mishap] = field(default_factory=list)
    calm: threading.Event = field(default_factory=threading.Event)

    @property
    def members(self) -> list[Member]:
        return [self.server, *self.workers]

    def disturb(self, member: Member, dice: random.Random) -> None:
        """Until `calm`. Half of the pauses are long enough for others to take its runs."""
        while not self.calm.wait(dice.uniform(2, 25)):
            kind = dice.choice(["kill", "pause"])
            member.now.process.send_signal(signal.SIGKILL if kind == "kill" else signal.SIGSTOP)
            self.mishaps.append(Mishap(kind, time.time(), member.carrying()))
            if kind == "kill":
                member.now.process.wait()
                member.restart()
            else:
                self.calm.wait(dice.choice([2, 5, 15, 40]))
                member.now.process.send_signal(signal.SIGCONT)

    def restart_postgres(self, how: signal.Signals) -> None:
        """Stop it. Whoever uses the private cluster starts it again."""
        postgres = self.stage.postgres()
        self.mishaps.append(Mishap("restart", time.time()))
        postgres.send_signal(how)
        postgres.wait(60)

    def leftovers(self) -> list[str]:
        """Sandboxes, checkouts, and the folders of killed processes."""
        folder = str(self.stage.folder)
        found = [
            f"sandbox {process.pid}"
            for process in psutil.process_iter(["name", "cmdline"])
            if process.info["name"] == "bwrap" and folder in " ".join(process.info["cmdline"] or ())
        ]
        for member in self.members:
            scratch = Path(member.now.env["AGENCY_HOME"], "scratch")
            found += map(str, sorted(scratch.iterdir())[1:])
            found += [str(p) for p in scratch.glob("*/*") if not p.name.startswith("tools-")]
        return found


@contextmanager
def fleet_of(stage: Stage, workers: int) -> Iterator[Fleet]:
    """A worker has a home of its own, and is told only the database and the key."""
    key = Path(stage.site.env["AGENCY_HOME"], "secret_key").read_text()
    shared = {"DATABASE_URL": stage.cluster.url(), "AGENCY_SECRET_KEY": key}
    port = int(stage.site.url.rpartition(":")[2])
    fleet = Fleet(stage, Member(partial(Site, stage.site.env, port), [stage.site]), [])
    with using(stage.cluster), ExitStack() as stack:  # Postgres outlives a killed server.
        stack.callback(lambda: fleet.server.now.__exit__())
        for number in range(workers):
            env = environment(stage.folder / f"worker-{number}", **shared)
            start = partial(Process, ["worker"], env)
            fleet.workers.append(worker := Member(start, [start()]))
            stack.callback(lambda member: member.now.__exit__(), worker)
        yield fleet
