"""An envelope's stored steps. Nothing acts on a step before it is here."""

import json
from collections.abc import Mapping

from django.utils import timezone

from projects.access import Actor
from projects.events import recording
from projects.sql.statements import Clause, inserting, updating
from projects.text import shorten, storable
from runs.billing.bill import Bill
from runs.billing.prices import cost_of
from runs.bridge import bridge
from runs.llm.exchange import Usage
from runs.models import Endpoint, Entry, Envelope
from runs.protocol.endings import Failed
from runs.protocol.handoff import HANDOFF_LIMIT
from runs.protocol.steps import (
    Call,
    FailedCall,
    Note,
    Prompt,
    Reply,
    Step,
    ToolResult,
    dump_step,
    load_step,
)
from runs.stretch import Stretch
from runs.stretch.claims import write_claimed
from runs.tools.closing import Closing

Data = Mapping[str, object]
_DRAFT = "UPDATE runs_task SET draft = %s WHERE run_id = %s AND number = %s AND produces"
_PROGRESS = "UPDATE runs_run SET crashes = 0, heard = greatest(heard, %s) WHERE id = %s"


class Journal:
    def __init__(self, stretch: Stretch, envelope: Envelope, entries: list[Entry]) -> None:
        self.stretch, self.envelope = stretch, envelope
        self.steps = [load_step(entry.step) for entry in entries]
        self.seconds = sum(entry.seconds for entry in entries)
        self.began_on = next((entry.endpoint_id for entry in entries if entry.endpoint_id), None)
        self.endpoints: list[Endpoint] = []  # `endpoints_for` chooses them.

    @property
    def prompt(self) -> Prompt:
        first = self.steps[0]
        assert isinstance(first, Prompt)
        return first

    def reload(self) -> None:
        """Steps are added here before they are written, so a lost write leaves this ahead."""
        self.envelope.refresh_from_db()
        self.steps = [load_step(entry.step) for entry in self.envelope.entries.all()]

    async def add_note(self, note: Note) -> None:
        await self._write(self._add(note), "role.told", {"cause": note.cause}, heard=note.heard)

    async def add_reply(
        self, step: Reply | FailedCall, endpoint: Endpoint, usage: Usage, seconds: float
    ) -> None:
        used = vars(usage) | {"cost": await cost_of(endpoint, usage), "endpoint_id": endpoint.pk}
        failed = isinstance(step, FailedCall) and step.cause != "test"
        entry = self._add(step, seconds, model=endpoint.model, failed=failed, **used)
        self.stretch.spent.add(Bill.of_call(entry))
        if isinstance(step, FailedCall):
            kind = "model.failed" if failed else "model.tested"
            await self._write(entry, kind, {"error": step.error})
        else:
            said = {"text": shorten(step.text, 200), "calls": list(map(_summary, step.calls))}
            await self._write(entry, "model.replied", said)

    async def add_result(
        self, call: Call, result: ToolResult, tree: str, seconds: float, closing: Closing | None
    ) -> None:
        """A tool's result, the files that it changed and the envelope's end are one write."""
        entry = self._add(result, seconds)
        moved = {"tree": tree} if tree != self.envelope.tree else {}
        if closing:
            ending = _ending(Envelope.Status.DONE, closing.name, closing.handoff())
            await self._close(entry, ending, result=closing.model_dump(), **moved)
        else:
            said = result.text.partition("\n")[0] if result.fault or call.name == "run" else ""
            used = {"call": _summary(call), "ok": not result.fault, "outcome": shorten(said, 200)}
            await self._write(entry, "tool.used", used, changes=moved)

    async def fail(self, failure: Failed) -> None:
        handoff = shorten(failure.reason, HANDOFF_LIMIT)
        ending = _ending(Envelope.Status.FAILED, failure.code, handoff)
        await self._close(None, ending, result={"reason": failure.reason})

    def _add(self, step: Step, seconds: float = 0, **cost: object) -> Entry:
        place = {"envelope_id": self.envelope.pk, "position": len(self.steps)}
        self.steps.append(step)
        return Entry(step=dump_step(step), seconds=seconds, **place, **cost)

    async def _close(self, entry: Entry | None, ending: Data, **more: object) -> None:
        changes = {**ending, **more, "ended_at": timezone.now()}
        await self._write(entry, "envelope.closed", ending, changes=changes)

    async def _write(
        self,
        entry: Entry | None,
        kind: str,
        data: Data,
        *,
        changes: Data | None = None,
        heard: int = 0,
    ) -> None:
        """The entry, the changes to the envelope and the event that covers them, at once."""
        run, envelope = self.stretch.run, self.envelope
        entries = [entry] if entry else []
        clauses = [inserting(each) for each in entries]
        if changes:
            clauses.append(updating(envelope, **changes))
            if "tree" in changes and not envelope.helps:
                draft = (envelope.tree, run.pk, envelope.task_number)
                clauses.append(Clause("draft", _DRAFT, draft))
        if entry and (run.crashes or heard > run.heard):
            run.crashes, run.heard = 0, max(run.heard, heard)
            clauses.append(Clause("progress", _PROGRESS, (heard, run.pk)))
        about = {"envelope": envelope.pk, "position": len(self.steps) - 1, **data}
        role = Actor(envelope.role, "engine")
        clauses += recording(run.project_id, role, kind, run.pk, entries, about)
        await bridge(write_claimed, run, clauses)


def _ending(status: str, closed_with: str, handoff: str) -> Data:
    return {"status": status, "closed_with": closed_with, "handoff": handoff}


def _summary(call: Call) -> str:
    """The tool's name and what it is aimed at, such as "write_file app.py"."""
    try:
        given = json.loads(call.arguments)
        aim = next(given[key] for key in ("path", "command", "pattern", "query") if key in given)
    except (ValueError, TypeError, StopIteration, RecursionError):
        aim = ""
    return storable(shorten(f"{call.name} {aim}", 160))
