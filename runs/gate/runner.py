"""Running checks on exact revisions, side by side, and keeping what they showed."""

import asyncio
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.conf import settings
from django.db.models import F, Q, QuerySet
from dulwich.objects import Blob

from projects.access import Actor
from projects.events import record
from projects.models import ActorType, Project
from projects.sql.prepared import prepared
from projects.sql.statements import insert
from projects.text import clip, shorten
from runs.bridge import bridge
from runs.models import Evidence, Task
from runs.sandbox import Outcome
from runs.stretch import Stretch, together

GATE = Actor("gate", "engine", acts_as=ActorType.SYSTEM)
Purpose = Evidence.Purpose


@dataclass(frozen=True)
class Command:
    command: str
    expect: str = ""
    seconds: int | None = None

    @property
    def limit(self) -> float:
        return self.seconds or settings.AGENCY_COMMAND_SECONDS


@dataclass(frozen=True)
class Target:
    """The files that checks run on, and why."""

    purpose: Purpose
    tree: str
    control: str = ""
    overlay: Mapping[str, bytes] = field(default_factory=dict)
    seconds: float | None = None  # A control's shorter time limit.
    packages_of: str = ""  # Another tree, where a restored test setting took a declaration along.


class Runner:
    def __init__(self, stretch: Stretch, task: Task) -> None:
        self.stretch = stretch
        self._task_number, self._attempt = task.number, task.attempt
        self._seen: dict[UUID, Evidence] = {}
        # One gate never has more commands waiting than the machine runs, so others get turns.
        self._turns = asyncio.Semaphore(stretch.machine.sandbox.slots)

    async def run(self, commands: Sequence[Command], target: Target) -> list[Evidence]:
        if not commands:
            return []
        surroundings = await self.stretch.shell.fingerprint(target.packages_of or target.tree)
        keys = [self._key(command, target, surroundings) for command in commands]
        if unseen := {k: c for k, c in zip(keys, commands, strict=True) if k not in self._seen}:
            known = await bridge(self._known, list(unseen))
            rows = await together(
                self._evidence(key, command, target, known.get(key))
                for key, command in unseen.items()
            )
            if new := [row for row in rows if row.pk is None]:
                await self.stretch.write(self._save, new, target)
            self._seen.update(zip(unseen, rows, strict=True))
        return [self._seen[key] for key in keys]

    def _key(self, command: Command, target: Target, surroundings: str) -> UUID:
        overlay = {path: hashlib.sha256(data).hexdigest() for path, data in target.overlay.items()}
        files = (self.stretch.run.project_id, target.tree, overlay)
        # A result before the run is never one of another run: a test can start failing with time.
        scope = str(self.stretch.run.pk) if target.purpose == Purpose.BEFORE else ""
        environment = (surroundings, command.limit, scope)
        text = json.dumps([files, command.command, command.expect, environment])
        return UUID(bytes=hashlib.sha256(text.encode()).digest()[:16])

    def _known(self, keys: list[UUID]) -> dict[UUID, Evidence]:
        run_id = self.stretch.run.pk
        return {key: row for key in keys for row in _latest(key=key, run=run_id)}

    async def _evidence(
        self, key: UUID, command: Command, target: Target, row: Evidence | None
    ) -> Evidence:
        run = self.stretch.run
        if row is None:
            row = await self._execute(command, target)
        elif (row.run_id, row.task_number, row.attempt) == (
            run.pk,
            self._task_number,
            self._attempt,
        ):
            return row
        else:
            row.pk, row.reused = None, True
        row.run, row.key, row.tree = run, key, target.tree
        row.task_number, row.attempt = self._task_number, self._attempt
        row.purpose, row.control = target.purpose, target.control
        return row

    async def _execute(self, command: Command, target: Target) -> Evidence:
        """A failure counts only if it repeats."""
        first = outcome = await self._once(command, target)
        if not _passed(first) and not (target.control and first.stopped_by):
            outcome = await self._once(command, target)
        flaky = _passed(outcome) and not _passed(first)
        output = f"{outcome.output}\nThe first try:\n{first.output}" if flaky else outcome.output
        shots = {} if target.control else outcome.screenshots
        blobs = {name: Blob.from_string(data) for name, data in shots.items()}
        if blobs:
            await bridge(self.stretch.store.save, blobs.values())
        return Evidence(
            command=command.command,
            expect=command.expect,
            passed=_passed(outcome),
            flaky=flaky,
            exit_code=outcome.exit_code,
            stopped_by=outcome.stopped_by,
            output=output,
            seconds=outcome.seconds,
            screenshots={name: blob.id.decode() for name, blob in blobs.items()},
        )

    async def _once(self, command: Command, target: Target) -> Outcome:
        async with self._turns, self.stretch.checkouts.lend(target.tree, target.overlay) as files:
            return await self.stretch.shell.run(
                command.command,
                files,
                seconds=min(command.limit, target.seconds or command.limit),
                expect=command.expect,
                judging=True,
                packages_of=target.packages_of,
            )

    def _save(self, project: Project, rows: list[Evidence], target: Target) -> None:
        record(
            project,
            GATE,
            "gate.tried" if target.control else "gate.checked",
            self.stretch.run.pk,
            [insert(row) for row in rows],
            purpose=target.purpose,
            checks=len(rows),
            failed=sum(not row.passed for row in rows),
            command=shorten(min(rows, key=lambda row: row.passed).command, 120),
        )


@prepared
def _latest(*, key: UUID, run: UUID) -> QuerySet[Evidence]:
    """This run's result, or another run's steady pass."""
    rows = Evidence.objects.filter(Q(run=run) | Q(passed=True, flaky=False), key=key)
    # With the sum, Postgres goes by the key's index and never walks back through all ids.
    return rows.order_by((F("id") + 0).desc())[:1]


def _passed(outcome: Outcome) -> bool:
    return outcome.exit_code == 0 and outcome.expected


def describe(evidence: Evidence) -> str:
    """A failed check, for the role that has to mend it."""
    if evidence.exit_code == 0:
        ending = f"exit 0, but {evidence.expect!r} is not in its output"
    else:
        ending = "stopped" if evidence.exit_code is None else f"exit {evidence.exit_code}"
    return f"$ {evidence.command}\n({ending})\n{clip(evidence.output.strip(), 3000)}".strip()
