"""An envelope's stored steps. Nothing acts on a step before it is here."""

import json
from dataclasses import asdict

from django.utils import timezone

from projects.access import Actor
from projects.events import record
from projects.models import Project
from projects.statements import insert, query, update
from projects.text import shorten, storable
from runs.bill import Bill
from runs.llm.exchange import Usage
from runs.models import Endpoint, Entry, Envelope
from runs.prices import cost_of
from runs.protocol.endings import Failed
from runs.protocol.steps import (
    Call,
    FailedCall,
    Note,
    Reply,
    Step,
    ToolResult,
    dump_step,
    load_step,
)
from runs.stretch import Stretch
from runs.tools.closing import Closing


class Journal:
    def __init__(self, stretch: Stretch, envelope: Envelope, entries: list[Entry]) -> None:
        self.stretch, self.envelope = stretch, envelope
        self.steps = [load_step(entry.step) for entry in entries]
        self.seconds = sum(entry.seconds for entry in entries)
        self.began_on = next((entry.endpoint_id for entry in entries if entry.endpoint_id), None)
        self.endpoints: list[Endpoint] = []  # `endpoints_for` chooses them.
        self._uncovered: list[Entry] = []  # The event of the same write covers them.

    async def add_note(self, note: Note) -> None:
        def save(project: Project) -> None:
            self._insert(note)
            if note.heard > self.stretch.run.heard:
                update(self.stretch.run, heard=note.heard)
            self._record(project, "role.told", cause=note.cause)

        await self.stretch.write(save)

    async def add_reply(
        self, step: Reply | FailedCall, endpoint: Endpoint, usage: Usage, seconds: float
    ) -> None:
        used = asdict(usage) | {"cost": await cost_of(endpoint, usage)}
        failed = isinstance(step, FailedCall) and step.cause != "test"
        used |= {"endpoint_id": endpoint.pk, "failed": failed}

        def save(project: Project) -> None:
            entry = self._insert(step, seconds, model=endpoint.model, **used)
            self.stretch.spent.add(Bill.of_call(entry))
            if isinstance(step, FailedCall):
                kind = "model.tested" if step.cause == "test" else "model.failed"
                self._record(project, kind, error=step.error)
            else:
                calls = [_summary(call) for call in step.calls]
                self._record(project, "model.replied", text=shorten(step.text, 200), calls=calls)

        await self.stretch.write(save)

    async def add_result(
        self, call: Call, result: ToolResult, tree: str, seconds: float, closing: Closing | None
    ) -> None:
        """A tool's result, the files that it changed and the envelope's end are one write."""

        def save(project: Project) -> None:
            self._insert(result, seconds)
            if tree != self.envelope.tree:
                self._move_to(tree)
            if closing:
                self.envelope.handoff = closing.handoff()
                self._close(project, Envelope.Status.DONE, closing.name, closing.model_dump())
            else:
                said = result.text.partition("\n")[0] if result.fault or call.name == "run" else ""
                outcome = {"ok": not result.fault, "outcome": shorten(said, 200)}
                self._record(project, "tool.used", call=_summary(call), **outcome)

        await self.stretch.write(save)

    async def fail(self, failure: Failed) -> None:
        result = {"reason": failure.reason}
        self.envelope.handoff = shorten(failure.reason, 800)
        await self.stretch.write(self._close, Envelope.Status.FAILED, failure.code, result)

    def _insert(self, step: Step, seconds: float = 0, **cost: object) -> Entry:
        place = {"envelope": self.envelope, "position": len(self.steps)}
        entry = insert(Entry(step=dump_step(step), seconds=seconds, **place, **cost))
        self.steps.append(step)
        self._uncovered.append(entry)
        if self.stretch.run.crashes:
            update(self.stretch.run, crashes=0)
        return entry

    def _move_to(self, tree: str) -> None:
        envelope = self.envelope
        update(envelope, tree=tree)
        if not envelope.helps:
            draft = "UPDATE runs_task SET draft = %s WHERE run_id = %s AND number = %s AND produces"
            query(draft, tree, envelope.run_id, envelope.task_number)

    def _close(self, project: Project, status: str, closed_with: str, result: object) -> None:
        outcome = {"status": status, "closed_with": closed_with, "handoff": self.envelope.handoff}
        update(self.envelope, **outcome, result=result, ended_at=timezone.now())
        self._record(project, "envelope.closed", **outcome)

    def _record(self, project: Project, kind: str, **data: object) -> None:
        envelope = self.envelope
        place = {"envelope": envelope.pk, "position": len(self.steps) - 1}
        role, entries, self._uncovered = Actor(envelope.role, "engine"), self._uncovered, []
        record(project, role, kind, envelope.run_id, entries, **place, **data)


def _summary(call: Call) -> str:
    """The tool's name and what it is aimed at, such as "write_file app.py"."""
    try:
        given = json.loads(call.arguments)
        aim = next(given[key] for key in ("path", "command", "pattern", "query") if key in given)
    except (ValueError, TypeError, StopIteration, RecursionError):
        aim = ""
    return storable(shorten(f"{call.name} {aim}", 160))
