"""Agency and each peer, started afresh behind one interface."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import psutil

from agency.postgres.cluster import Cluster
from agency.postgres.sharing import using
from agency.programs import bubblewrap
from bench.support.stage import Stage, postgres_of, staged
from tests.support.site import ok

OURS = "agency"
_LANGGRAPH = (
    "langgraph==1.3.6 langchain==1.7.1 langchain-openai==1.8.11 openai==3.77.0 "
    "langgraph-checkpoint-postgres==3.3.1 psycopg[binary,pool]"
)
PACKAGES = {
    "langgraph": _LANGGRAPH,
    "agents": "openai-agents==0.30.0 openai==3.77.0",
    "autogen": "autogen-agentchat==0.7.5 autogen-ext[openai]==0.7.5 openai==3.77.0",
}
PEERS = ("langgraph", "langgraph-trimmed", "langgraph-delta", "agents", "autogen")
_QUIET = {
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
}


@dataclass
class Contender:
    process: psutil.Process
    cluster: Cluster | None
    new_project: Callable[[str], str]
    # Carries out requests at once, each given as its project and text. Returns how many passed.
    ask: Callable[[Sequence[tuple[str, str]]], int]

    @property
    def postgres(self) -> psutil.Process | None:
        return postgres_of(self.cluster) if self.cluster else None


@contextmanager
def started(name: str, model_url: str, environments: Path) -> Iterator[Contender]:
    if name == OURS:
        with staged(OPENAI_BASE_URL=model_url) as stage:
            yield Contender(
                psutil.Process(stage.site.process.pid),
                stage.cluster,
                lambda title: str(stage.project(title).slug),
                lambda requests: asyncio.run(_through_api(stage, requests)),
            )
    else:
        with _peer(name, model_url, environments) as peer:
            yield peer


async def _through_api(stage: Stage, requests: Sequence[tuple[str, str]]) -> int:
    async def ask(project: str, request: str) -> bool:
        # A client for each, as one pool of hundreds of connections is slow to search.
        async with httpx2.AsyncClient(
            base_url=stage.api.base_url, headers=stage.api.headers, timeout=600, verify=trust
        ) as api:
            run = ok(await api.post(f"projects/{project}/runs/", json={"request": request})).json()
            while run["status"] in ("queued", "running"):
                run = ok(await api.get(f"runs/{run['id']}/", params={"wait": 60})).json()
        if run["status"] != "delivered":
            print(f"A run is {run['status']}: {run['reason']}", file=sys.stderr)
        return bool(run["status"] == "delivered")

    trust = httpx2.create_ssl_context()
    return sum(await asyncio.gather(*(ask(*request) for request in requests)))


@contextmanager
def _peer(name: str, model_url: str, environments: Path) -> Iterator[Contender]:
    library, _, mode = name.partition("-")
    python = _installed(library, environments / library)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="agency-bench-"))
        env = {"OPENAI_BASE_URL": model_url, "OPENAI_API_KEY": "stub", "HOME": folder, **_QUIET}
        env |= {"PATH": os.defpath, "PYTHONPATH": str(Path(__file__).parents[2])}
        env["BWRAP"] = str(bubblewrap())
        cluster = Cluster(Path(folder, "postgres")) if library == "langgraph" else None
        if cluster:
            cluster.folder.mkdir(mode=0o700)
            stack.enter_context(using(cluster))
            env["DATABASE_URL"] = cluster.url()
        command = [str(python), "-m", f"bench.peers.drivers.with_{library}", mode or "whole"]
        pipe = subprocess.PIPE
        driver = stack.enter_context(
            subprocess.Popen(command, env=env, cwd=folder, stdin=pipe, stdout=pipe, text=True)
        )
        stack.callback(driver.kill)

        def ask(requests: Sequence[tuple[str, str]]) -> int:
            assert driver.stdin
            assert driver.stdout
            print(json.dumps(requests), file=driver.stdin, flush=True)
            return int(driver.stdout.readline() or 0)

        yield Contender(psutil.Process(driver.pid), cluster, str, ask)


def _installed(library: str, folder: Path) -> Path:
    if not folder.exists():
        subprocess.run(["uv", "venv", "-q", "-p", sys.executable, folder], check=True)
    install = ["uv", "pip", "install", "-q", "--compile-bytecode", "-p", str(folder)]
    subprocess.run([*install, *PACKAGES[library].split()], check=True, cwd=folder)
    return folder / "bin" / "python"
