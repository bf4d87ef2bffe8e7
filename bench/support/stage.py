"""What the measurements share: a real `agency serve` in a new home, with a scripted model."""

import os
import platform
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import psutil
import psycopg

from agency.postgres.cluster import Cluster
from tests.support.model import ScriptedModel
from tests.support.site import Project, Site, agency, environment, ok

Json = dict[str, Any]
USER = "bench"


@dataclass
class Stage:
    folder: Path
    model: ScriptedModel
    site: Site
    api: Any

    @property
    def cluster(self) -> Cluster:
        return Cluster(Path(self.site.env["AGENCY_HOME"], "postgres"))

    def postgres(self) -> psutil.Process:
        return postgres_of(self.cluster)

    def project(self, name: str) -> Project:
        return Project(self.api, name)

    def connect(self) -> psycopg.Connection[Any]:
        return psycopg.connect(self.cluster.url(), autocommit=True, application_name=USER)

    def finish(self, run: Json, seconds: float = 600) -> Json:
        """The run, once it has ended. Polling the API would cost more than the run itself."""
        deadline = time.monotonic() + seconds
        with self.connect() as database:
            query = "SELECT ended_at FROM runs_run WHERE id = %s"
            while database.execute(query, [run["id"]]).fetchone() == (None,):
                if time.monotonic() > deadline:
                    raise TimeoutError(f"Run {run['id']} did not end.\n{self.site.log[-2000:]}")
                time.sleep(0.05)
        ended: Json = ok(self.api.get(f"runs/{run['id']}/")).json()
        return ended


@contextmanager
def staged(**settings: str) -> Iterator[Stage]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="agency-bench-")))
        model = ScriptedModel()
        stack.callback(model.close)
        env = environment(folder / "site", **model.environment | settings)
        site = stack.enter_context(Site(env))
        token = agency(env, "token", USER, "--admin").stdout.strip()
        yield Stage(folder, model, site, stack.enter_context(site.client(token)))
        model.assert_complete()


def postgres_of(cluster: Cluster) -> psutil.Process:
    return psutil.Process(int((cluster.data / "postmaster.pid").read_text().split()[0]))


def duration(run: Json) -> float:
    start, end = (datetime.fromisoformat(run[name]) for name in ("created_at", "ended_at"))
    return (end - start).total_seconds()


def print_table(*rows: Iterable[object]) -> None:
    """In Markdown. The first row is the heading."""
    heading, *body = ([str(cell) for cell in row] for row in rows)
    for cells in (heading, ["---"] * len(heading), *body):
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def print_machine() -> None:
    cores, load = len(os.sched_getaffinity(0)), os.getloadavg()[1]
    print(f"{cores} cores, Python {platform.python_version()}, five-minute load {load:.1f}")
