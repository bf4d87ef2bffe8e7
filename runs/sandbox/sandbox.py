"""The sandbox as the rest of the product uses it."""

import asyncio
import hashlib
import platform
import sys
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from projects.text import storable
from runs.sandbox import cell, layout, machine, python
from runs.sandbox.supervise import supervise
from runs.sandbox.values import Limits, Outcome, SandboxError

_DEFAULT_LIMITS = Limits()


class Sandbox:
    def __init__(
        self,
        bwrap: Path,
        scratch: Path,
        limits: Limits = _DEFAULT_LIMITS,
        slots: int | None = None,
        hidden: Sequence[Path] = (),
    ) -> None:
        """`scratch` is a private folder that the caller removes. No command sees `hidden`."""
        node, chromium = machine.find_node(), machine.find_chromium()
        programs = [program for program in (node, chromium) if program]
        self.limits = limits
        self.slots = slots or machine.default_slots(limits)
        self.fingerprint = _fingerprint(programs, limits)
        self.summary = _summary(node, chromium)
        self._bwrap = bwrap
        self._scratch = scratch
        tools = Path(tempfile.mkdtemp(prefix="tools-", dir=scratch))
        self._layout = layout.Layout(tools, programs, [scratch, *hidden], limits)
        # A thread for each slot keeps all waiting off the event loop, and its queue is in order.
        self._threads = ThreadPoolExecutor(self.slots, thread_name_prefix="sandbox")
        self._compiled = self._threads.submit(python.compile_libraries)

    async def run(self, command: str, folder: Path, *, seconds: float, expect: str = "") -> Outcome:
        """Run a shell command in `folder`. On return or cancellation, none of it is left alive."""
        stop = threading.Event()
        job = self._threads.submit(self._run, command, folder, seconds, expect, stop)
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
        self, command: str, folder: Path, seconds: float, expect: str, stop: threading.Event
    ) -> Outcome:
        self._compiled.result()
        # In a file a command has no length limit, and a `pkill -f` in it does not match itself.
        with tempfile.TemporaryFile(dir=self._scratch) as script:
            script.write(storable(command).encode())
            script.seek(0)
            arguments = self._layout.arguments(folder, script.fileno())
            with cell.start(self._bwrap, arguments, script.fileno(), self.limits) as running:
                return supervise(running, folder, self.limits, seconds, expect, stop)


def _fingerprint(programs: Sequence[machine.Program], limits: Limits) -> str:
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


def _summary(node: machine.Program | None, chromium: machine.Program | None) -> str:
    tools = f"Python {platform.python_version()} (standard library), pytest"
    if node:
        tools += f", Node {node.version}"
    summary = f"Commands run in {layout.WORKSPACE} with {tools}; no network, no installs."
    if chromium:
        summary += (
            " A pytest test can take the Playwright fixture `page`: `page.goto('/index.html')`"
            " opens that file, and script errors or missing files fail the test."
        )
    return summary
