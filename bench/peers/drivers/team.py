"""What the peers share: three roles, their tools, and the pipe that requests come through."""

import asyncio
import itertools
import json
import os
import sys
from collections.abc import Awaitable, Callable

from bench.peers.workload import OUTPUT_BYTES, filler

Ask = Callable[[str, str], Awaitable[str]]  # From a project and a request to the verdict.
_SANDBOX = ("--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--proc", "/proc")
_files: dict[str, str] = {}
_seeds = itertools.count(1_000_000)


async def write_file(path: str, content: str) -> str:
    """Create a file, or replace all of one."""
    _files[path] = content
    return f"Wrote {path}."


async def read_file(path: str) -> str:
    """Read a file."""
    return _files[path]


async def run(command: str) -> str:
    """Run a shell command in the workspace."""
    if command != "true":  # The peers' files are in memory, so there is nothing to run it on.
        return filler(OUTPUT_BYTES, next(_seeds))
    process = await asyncio.create_subprocess_exec(os.environ["BWRAP"], *_SANDBOX, "true")
    assert await process.wait() == 0, "the sandbox did not start"
    return "exit 0"


ROLES: dict[str, tuple[str, list[Callable[..., Awaitable[str]]]]] = {
    "scheduler": ("You are the scheduler. Plan the latest request.", []),
    "coder": ("You are the coder. Carry out the plan, and sum it up.", [write_file, run]),
    "tester": ("You are the tester. Test the change, and give a verdict.", [read_file, run]),
}


async def take_requests(ask: Ask) -> None:
    """Each line holds requests to carry out at once. The answer is how many passed."""
    while line := await asyncio.to_thread(sys.stdin.readline):
        verdicts = await asyncio.gather(*itertools.starmap(ask, json.loads(line)))
        print(sum(verdict.startswith("PASS") for verdict in verdicts), flush=True)
