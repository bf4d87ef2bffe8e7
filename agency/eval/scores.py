"""What a finished trial came to. All of it is read from the journal, so nothing is kept twice."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from agency.eval.trials import Trial
from runs.billing.bill import Bill
from runs.models import Entry, Run
from runs.protocol.steps import Reply, Step, ToolResult, load_step


@dataclass
class Score:
    trial: Trial
    claimed: bool  # The arm called every request done.
    why: str  # The check that failed, or how the arm stopped. Blank for a success.
    bill: Bill
    format_errors: int
    largest_prompt: int
    seconds: float

    @property
    def outcome(self) -> str:
        if not self.claimed:
            return "failed"
        return "false_done" if self.why else "success"


def score(trial: Trial, runs: Sequence[Run], failed_check: str, starts: list[datetime]) -> Score:
    """`starts` holds each time that the command was started."""
    entries = list(Entry.objects.filter(envelope__run__in=runs))
    calls, bill, last = [entry for entry in entries if entry.model], Bill(), runs[-1]
    for call in calls:
        # A call that the endpoint refused or dropped, unmetered, says nothing about the arm.
        if not call.failed or (not call.estimated and call.input_tokens):
            bill.add(Bill.of_call(call))
    return Score(
        trial,
        claimed=last.succeeded,
        why=failed_check if last.succeeded else f"{last.reason_code}: {last.reason}",
        bill=bill,
        format_errors=sum(_is_format_error(load_step(entry.step)) for entry in entries),
        largest_prompt=max((call.input_tokens for call in calls), default=0),
        seconds=_seconds(runs, entries, starts),
    )


def _is_format_error(step: Step) -> bool:
    if isinstance(step, Reply):
        return step.cut_off or not step.calls
    return isinstance(step, ToolResult) and step.fault in ("malformed", "plan")


def _seconds(runs: Sequence[Run], entries: Sequence[Entry], starts: list[datetime]) -> float:
    """By the clock. Across an interruption, only the next step's own time counts."""
    moments = [(entry.created_at, entry.seconds) for entry in entries]
    moments += [(at, 0) for run in runs for at in (run.started_at, run.ended_at) if at]
    moments.sort()
    return sum(
        own if any(before < start <= at for start in starts) else (at - before).total_seconds()
        for (before, _), (at, own) in pairwise(moments)
    )
