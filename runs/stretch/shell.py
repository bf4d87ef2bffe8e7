"""The one way to start a project's command: with its packages, variables and setup."""

import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from django.utils.crypto import salted_hmac

from projects.operations.environment import Environment
from projects.text import clip
from projects.workspace.disk.checkout import Checkout
from projects.workspace.store import Store
from runs.bridge import bridge
from runs.dependencies.cache import Installed, installed, key_of
from runs.dependencies.declaration import Declaration, Inputs, read_declaration
from runs.dependencies.files import Files
from runs.dependencies.installers import Installer, Npm, Uv
from runs.dependencies.process import InstallFailed, NotOffered, Outage
from runs.dependencies.showing import provisions_for
from runs.sandbox import Outcome, Provisions, Sandbox, SandboxError

SHORTEST_SECRET = 8  # Hiding "1" or "test" wherever it is printed would garble all output.
Tell = Callable[[str, dict[str, Any]], Awaitable[object]]


@dataclass
class _Ready:
    provisions: Provisions
    versions: list[list[str]]
    notes: list[str]
    not_offered: str


class Shell:
    """One project's commands, for one stretch. `tell` records an event for the people."""

    def __init__(
        self, sandbox: Sandbox, store: Store, environment: Environment, tell: Tell
    ) -> None:
        self._sandbox, self._store, self._environment = sandbox, store, environment
        self._record = tell
        self._told: set[str] = set()
        self._declared: dict[str, Declaration] = {}
        self._parsed: list[tuple[Files, Declaration]] = []
        self._refused: dict[str, InstallFailed] = {}  # By key. Never an outage.

    @property
    def summary(self) -> str:
        """For a role's prompt."""
        text = (
            f"{self._sandbox.summary} To get a package, list it in requirements.txt, "
            "pyproject.toml or package.json: your next command has it."
        )
        if names := ", ".join(self._environment.variables):
            text += f" These variables are set: {names}."
        if setup := self._environment.setup:
            text += f" This setup runs before each command:\n{clip(self._hide(setup), 600)}"
        return text

    async def fingerprint(self, tree: str) -> str:
        """All but the files that a result on this tree depends on."""
        async with self._ready(tree, judging=True) as ready:
            facts = [self._sandbox.fingerprint, ready.versions, ready.notes, self._environment]
        return salted_hmac("agency.shell", repr(facts), algorithm="sha256").hexdigest()

    async def not_offered(self, tree: str) -> str:
        """Why this tree's commands lack packages, if that is only the index's word."""
        async with self._ready(tree, judging=True) as ready:
            return ready.not_offered

    async def run(
        self,
        command: str,
        checkout: Checkout,
        *,
        seconds: float,
        expect: str = "",
        judging: bool = False,
        packages_of: str = "",
    ) -> Outcome:
        """A command runs without what could not be installed, and its output starts with why.

        While `judging`, an outage is a `SandboxError`: a check that failed for it before the run
        would be excused, and a control would seem noticed.
        """
        async with self._ready(packages_of or checkout.tree, judging=judging) as ready:
            outcome = await self._sandbox.run(
                command,
                checkout.folder,
                seconds=seconds,
                expect=expect,
                provisions=ready.provisions,
                meter=checkout.meter(),
            )
        output = self._hide(outcome.output)
        if outcome.stopped_by == "setup" and not judging:
            await self._tell("setup.failed", output=clip(output.partition("\n")[2], 300))
        return replace(outcome, output="".join(f"[{note}]\n" for note in ready.notes) + output)

    @asynccontextmanager
    async def _ready(self, tree: str, *, judging: bool) -> AsyncIterator[_Ready]:
        declared = self._declared.get(tree) or await bridge(self._read, tree)
        failures, packages, not_offered = list(declared.damaged), {}, ""
        async with AsyncExitStack() as holding:
            for installer, inputs in self._wanted(declared):
                try:
                    packages[installer.language] = await self._hold(installer, inputs, holding)
                except InstallFailed as failure:
                    failures.append(f"The {installer.language} packages are missing. {failure}")
                    if isinstance(failure, NotOffered):
                        not_offered = failures[-1]
                    if judging and isinstance(failure, Outage):
                        await self._tell("dependencies.failed", reason=failures[-1])
                        raise SandboxError(f"No check can run. {failures[-1]}") from failure
            notes = [f"Install failed: {failure}" for failure in failures]
            for reason in failures:
                await self._tell("dependencies.failed", reason=reason)
            if lines := clip("; ".join(declared.left_out), 500):
                notes.append(f"Left out, as packages come only by name from the index: {lines}")
                await self._tell("dependencies.left_out", lines=lines)
            provisions = provisions_for(declared.own, packages)
            provisions.variables |= self._environment.variables
            provisions.setup = self._environment.setup
            versions = [each.versions for each in packages.values()]
            yield _Ready(provisions, versions, notes, not_offered)

    def _wanted(self, declared: Declaration) -> Iterator[tuple[Installer, Inputs]]:
        if declared.python:
            yield Uv.configured(), declared.python
        if declared.node:
            yield Npm.configured(self._sandbox.node), declared.node

    async def _hold(self, installer: Installer, inputs: Inputs, stack: AsyncExitStack) -> Installed:
        if (key := key_of(installer, inputs)) in self._refused:
            raise copy(self._refused[key])
        try:
            packages = await stack.enter_async_context(installed(installer, inputs))
        except InstallFailed as failure:
            if not isinstance(failure, Outage):
                self._refused[key] = copy(failure)  # Without its traceback.
            raise
        if packages.is_new:
            count = len(packages.versions)
            await self._tell("dependencies.installed", language=installer.language, count=count)
        return packages

    def _read(self, tree: str) -> Declaration:
        declared = next((found for files, found in self._parsed if files.same_in(tree)), None)
        if declared is None:
            declared = read_declaration(files := Files(self._store, tree))
            self._parsed = [(files, declared), *self._parsed[:3]]
        self._declared[tree] = declared
        return declared

    async def _tell(self, kind: str, **data: object) -> None:
        if (said := json.dumps([kind, data])) not in self._told:
            self._told.add(said)
            await self._record(kind, data)

    def _hide(self, text: str) -> str:
        """Output reaches models, events and viewers, so a variable's name stands for its value."""
        if not (variables := self._environment.variables.items()):
            return text
        names = {value: name for name, value in variables if len(value) >= SHORTEST_SECRET}
        values = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(values, lambda found: f"[${names[found[0]]}]", text) if names else text
