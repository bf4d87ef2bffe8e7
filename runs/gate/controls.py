"""Step 4: break the work on purpose, and see whether any check notices."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from django.conf import settings

from projects.text import phrase
from projects.workspace.store import LINK, Store
from runs.bridge import bridge
from runs.gate.code import Unit, changed_units, hollow_all
from runs.gate.examiner import says_something
from runs.gate.reports import read_report
from runs.gate.runner import Command, Purpose, Runner, Target
from runs.gate.testfiles import is_test, with_tests_from
from runs.models import Evidence
from runs.protocol.proof import ControlResult, Tried
from runs.stretch import together


@dataclass
class Sensitivity:
    """How well the checks notice that the work is broken."""

    tried: list[Tried] = field(default_factory=list)
    undone: ControlResult = "skipped"
    textual: list[str] = field(default_factory=list)  # Checks that judge text, not behaviour.
    blind: bool = False  # They notice none of the changed functions.


def units_between(store: Store, base: str, draft: str) -> list[Unit]:
    changes = {
        path: change
        for path, change in store.changes(base, draft).items()
        if not is_test(path) and not any(file and file.mode == LINK for file in change)
    }
    return changed_units(*store.versions(changes))


class Controls:
    def __init__(self, runner: Runner, draft: str) -> None:
        self.runner, self.draft = runner, draft
        self.usable: list[tuple[Command, Evidence]] = []
        self._turns = asyncio.Semaphore(runner.stretch.machine.sandbox.slots)
        self._spent = 0.0

    async def measure(
        self, checks: Sequence[Command], units: Sequence[Unit], base: str, *, refactor: bool
    ) -> Sensitivity:
        found = Sensitivity([Tried(path=unit.path, name=unit.name) for unit in units])
        found.textual = await self._calibrate(checks, {unit.path for unit in units})

        async def undone() -> None:
            tree = await bridge(with_tests_from, self.runner.stretch.store, base, self.draft)
            found.undone = await self._try(phrase("The task's changes undone"), dict, tree)

        async def hollow(unit: Unit, tried: Tried) -> None:
            label = phrase(f"{tried}, hollow") if unit.name else phrase(f"{tried}, emptied")
            tried.hollow = await self._try(label, lambda: {unit.path: unit.hollow()})

        async def wrong(unit: Unit, tried: Tried) -> None:
            if unit.has_wrong:
                label = phrase(f"{tried}, with a wrong result")
                tried.wrong = await self._try(label, lambda: {unit.path: unit.wrong() or b""})
            else:
                tried.wrong = "skipped"

        pairs = list(zip(units, found.tried, strict=True))
        jobs = [control(*pair) for control in (hollow, wrong) for pair in pairs]
        await together(jobs if refactor else [undone(), *jobs])
        found.blind = await self._blind([pair for pair in pairs if pair[0].name])
        return found

    async def _calibrate(self, checks: Sequence[Command], paths: set[str]) -> list[str]:
        """Note how each check behaves on a harmless edit. Returns those that it makes fail.

        A formatter or a checksum fails under every control, and says nothing about behaviour.
        """
        store = self.runner.stretch.store
        files = await bridge(lambda: {path: store.read(self.draft, path) for path in paths})
        padded = {path: (data or b"") + b"\n\n\n \n" for path, data in files.items()}
        target = Target(Purpose.CONTROL, self.draft, "Only blank lines added", padded)
        results = zip(checks, await self.runner.run(checks, target), strict=True)
        usable = {check: result for check, result in results if says_something(result)}
        self.usable = sorted(usable.items(), key=lambda pair: pair[1].seconds)
        return [check.command for check in checks if check not in usable]

    async def _blind(self, functions: Sequence[tuple[Unit, Tried]]) -> bool:
        if all(unit.on_page for unit, _ in functions):
            return False
        if all(tried.hollow == "gap" for _, tried in functions):
            return True
        if len(functions) == 1 or all(t.hollow == t.wrong == "noticed" for _, t in functions):
            return False
        # A hollow helper can crash its caller, which even a check that asserts nothing notices.
        # With every function hollow at once, only an assertion fails.
        self._spent, units = 0, [unit for unit, _ in functions]
        label = phrase("Every changed function hollow")
        return await self._try(label, lambda: hollow_all(units)) == "gap"

    async def _try(
        self, label: str, overlay: Callable[[], Mapping[str, bytes]], tree: str = ""
    ) -> ControlResult:
        async with self._turns:
            if self._spent > settings.AGENCY_CONTROL_SECONDS:
                return "untried"
            files = await bridge(overlay)
            for command, usual in self.usable:
                limit = 5 + 5 * usual.seconds
                target = Target(Purpose.CONTROL, tree or self.draft, label, files, limit)
                [result] = await self.runner.run([command], target)
                # The commands' own time, so that a busy machine does not use the budget up.
                self._spent += result.seconds
                if _noticed(usual, result):
                    return "noticed"
            return "gap"


def _noticed(usual: Evidence, result: Evidence) -> bool:
    if result.passed or result.stopped_by:
        return False
    return usual.passed or not read_report(usual.output).covers(read_report(result.output))
