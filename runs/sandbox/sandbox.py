"""The sandbox as the rest of the product uses it."""

import asyncio
import hashlib
import os
import platform
import sys
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from projects.text import storable
from projects.workspace.disk.footprint import Meter, sizes
from runs.sandbox import cell, host, layout, prelude, python
from runs.sandbox.supervise import supervise
from runs.sandbox.values import Limits, Outcome, Provisions, SandboxError
from runs.sandbox.watchdog import Watchdog

_DEFAULT_LIMITS = Limits()


class Sandbox:
    def __init__(
        self,
        bwrap: Path,
        scratch: Path,
        limits: Limits = _DEFAULT_LIMITS,
        slots: int | None = None,
        hidden: Sequence[Path] = (),
        postgres: Path | None = None,
    ) -> None:
        """`scratch` is a private folder that the caller removes. No command sees `hidden`."""
        node, chromium = host.find_node(), host.find_chromium()
        database = host.postgres_in(postgres) if postgres else None
        programs = [program for program in (node, chromium, database) if program]
        self.node = node
        self.limits = limits
        self.slots = slots or host.default_slots(limits)
        self.fingerprint = _fingerprint(programs, limits)
        self.summary = _summary(node, chromium, database)
        self._bwrap = bwrap
        self._scratch = scratch
        tools = Path(tempfile.mkdtemp(prefix="tools-", dir=scratch))
        self._layout = layout.Layout(tools, programs, [scratch, *hidden], limits)
        # A thread for each slot keeps all waiting off the event loop, and its queue is in order.
        self._threads = ThreadPoolExecutor(self.slots, thread_name_prefix="sandbox")
        self._stocked = self._threads.submit(python.stock_venv, tools)

    async def run(
        self,
        command: str,
        folder: Path,
        *,
        seconds: float,
        expect: str = "",
        provisions: Provisions | None = None,
        meter: Meter | None = None,
    ) -> Outcome:
        """Run a shell command in `folder`. On return or cancellation, none of it is left alive.

        Without a `meter`, all that the folder holds counts toward the disk limit.
        """
        meter = meter or Meter(lambda: 0, lambda: sizes(str(folder)))
        stop = threading.Event()
        job = self._threads.submit(
            self._run, command, folder, meter, seconds, expect, provisions or Provisions(), stop
        )
        try:
            return await asyncio.wrap_future(job)
        except asyncio.CancelledError:
            stop.set()
            if not job.cancel():
                with suppress(SandboxError):
                    await asyncio.wrap_future(job)
            raise

    async def test(self) -> None:
        """Raise SandboxError, with the cure, unless commands can run."""
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            outcome = await self.run("python -c 'import pluggy'", Path(folder), seconds=60)
        if outcome.exit_code != 0:
            raise SandboxError(
                f"Python does not run in the sandbox: {outcome.output.strip()}\n\n"
                "Install Agency with a Python whose libraries are in /usr or in its own folder, "
                "such as the system's, pyenv's or uv's."
            )

    def _run(
        self,
        command: str,
        folder: Path,
        meter: Meter,
        seconds: float,
        expect: str,
        provisions: Provisions,
        stop: threading.Event,
    ) -> Outcome:
        self._stocked.result()
        # In a file a command has no length limit, and a `pkill -f` in it does not match itself.
        with ExitStack() as stack:
            files = {}
            for place, text in prelude.scripts(command, provisions).items():
                file = files[place] = self._nameless_file()
                stack.callback(os.close, file)
                os.pwrite(file, storable(text).encode(), 0)
            arguments = self._layout.arguments(folder, files, provisions.folders)
            with cell.start(self._bwrap, arguments, files.values(), self.limits) as running:
                watchdog = Watchdog(running, folder, meter, self.limits)
                return supervise(running, watchdog, self.limits, seconds, expect, stop)

    def _nameless_file(self) -> int:
        if hasattr(os, "memfd_create"):  # A Python built for an old C library lacks it.
            return os.memfd_create("script")
        with tempfile.TemporaryFile(dir=self._scratch) as file:
            return os.dup(file.fileno())


def _fingerprint(programs: Sequence[host.Program], limits: Limits) -> str:
    facts = [
        sys.version,
        sorted((name, found.version) for name, found in python.distributions().items()),
        [source.read_bytes() for source in python.guest_sources()],
        [(sorted(program.commands), program.version) for program in programs],
        layout.ENVIRONMENT,
        layout.shell(),
        limits,
    ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _summary(
    node: host.Program | None, chromium: host.Program | None, postgres: host.Program | None
) -> str:
    tools = f"Python {platform.python_version()}, pytest"
    if node:
        tools += f", Node {node.version}"
    if postgres:
        tools += ", Postgres's programs"
    summary = f"Commands run in {layout.WORKSPACE} with {tools}; no network, no .git."
    if chromium:
        summary += (
            " A pytest test can take the Playwright fixture `page`: `page.goto('/index.html')`"
            " opens that file, and script errors or missing files fail the test."
        )
    return summary
