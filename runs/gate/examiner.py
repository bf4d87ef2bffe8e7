"""Deciding which failures count: not the flaky, and not those that were there before the run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from projects.text import phrase
from runs.bridge import bridge
from runs.gate.folding import fold, ran_everything
from runs.gate.reports import ends_early, read_report, recount
from runs.gate.runner import GATE, Command, Purpose, Runner, Target, describe
from runs.models import Evidence
from runs.protocol.endings import Rejected
from runs.protocol.proof import Proof
from runs.protocol.results import Check
from runs.sandbox import SandboxError

FAILURES_SHOWN = 4


@dataclass
class Examiner:
    runner: Runner
    proof: Proof  # It notes here each failure that it lets pass.
    standing: Mapping[str, str]  # Each standing command, with the text that it expects.

    async def require(
        self, commands: Sequence[Command], target: Target, complaint: str
    ) -> list[Command]:
        """Reject the work unless these pass. Returns those whose result still says something."""
        if target.purpose != Purpose.REVIEW:
            commands = await self._not_passed_together(commands, target)
        results = dict(zip(commands, await self.runner.run(commands, target), strict=True))
        self.proof.flaky += [result.command for result in results.values() if result.flaky]
        failed = [c for c, r in results.items() if not r.passed and not self._recount(r, target)]
        earlier = Target(Purpose.BEFORE, self.runner.stretch.run.base)
        suspects = [c for c in failed if c.command in self.standing or says_something(results[c])]
        if suspects and not await self._past_is_known(suspects, target):
            suspects = []
        before = dict(zip(suspects, await self.runner.run(suspects, earlier), strict=True))
        broken = [
            describe(results[command])
            for command in failed
            if command not in before or not self._excuse(before[command], results[command])
        ]
        if broken:
            shown = [complaint, *broken[:FAILURES_SHOWN]]
            if len(broken) > FAILURES_SHOWN:
                shown.append(f"{len(broken) - FAILURES_SHOWN} more fail.")
            raise Rejected(GATE.name, "\n\n".join(shown))
        return [command for command, result in results.items() if says_something(result)]

    async def _not_passed_together(
        self, commands: Sequence[Command], target: Target
    ) -> list[Command]:
        stretch = self.runner.stretch
        changed = await bridge(stretch.store.changes, stretch.run.base, target.tree)
        folds = fold(commands, changed)
        results = await self.runner.run(list(folds), target)
        passed = {
            member
            for members, result in zip(folds.values(), results, strict=True)
            if result.passed and not result.flaky and ran_everything(result.output, members)
            for member in members
        }
        return [command for command in commands if command not in passed]

    async def _past_is_known(self, failed: Sequence[Command], target: Target) -> bool:
        """An index can deny a package during an outage, so a failure without it excuses nothing."""
        stretch = self.runner.stretch
        if not await stretch.shell.not_offered(stretch.run.base):
            return True
        still = await stretch.shell.not_offered(target.packages_of or target.tree)
        if still and any(command.command in self.standing for command in failed):
            raise SandboxError(
                f"A standing check cannot be judged. {still} "
                "Continue once the index has the package, or correct the declaration."
            )
        return False

    def _recount(self, result: Evidence, target: Target) -> bool:
        """A check that expects "5 passed" follows the suite when a sixth test is added."""
        if result.exit_code != 0 or target.purpose == Purpose.REVIEW:
            return False
        expect = recount(result.expect, result.output, may_fall=bool(self.proof.retired))
        if expect:
            self.proof.recounted.append(Check(command=result.command, expect=expect))
        return bool(expect)

    def _excuse(self, before: Evidence, now: Evidence) -> bool:
        then, report = read_report(before.output), read_report(now.output)
        if before.passed or (then.failed and not then.covers(report)):
            return False
        if then.failed and report.some_passed:
            self.proof.excused += sorted(report.failed)
            if ends_early(now.command, now.output):
                rest = phrase(f"`{now.command}` stops at a test that was already failing.")
                self.proof.not_proven.append(phrase(f"{rest} What comes after it did not run."))
        elif self._stood_failing(before):
            self.proof.excused.append(now.command)
            self.proof.not_proven.append(
                phrase(f"`{now.command}` failed before this run, and still does.")
            )
        else:
            return False
        return True

    def _stood_failing(self, before: Evidence) -> bool:
        """That the old code does not print what a reviewer newly expects is no old failure."""
        expect = self.standing.get(before.command)
        return expect is not None and (before.exit_code != 0 or before.expect == expect)


def says_something(result: Evidence) -> bool:
    """It passed, or it names the tests that failed and others passed."""
    if result.passed or result.stopped_by:
        return result.passed
    report = read_report(result.output)
    return bool(report.failed) and report.some_passed
