"""Turning an event into its line."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from projects.models import Event, TrailEvent
from projects.pages.common.translation import translated
from projects.text import shorten
from runs.models import Evidence
from runs.progress.sentences import CLOSED, EVENTS, FAILURES, TOLD, Tone

# The parts of an event that the product wrote. What people and models wrote is never translated.
_OWN_WORDS = ("level", "what", "way", "status", "budget", "address", "warning", "error", "reason")


@dataclass(frozen=True)
class Line:
    tone: Tone
    text: str  # It follows the event's actor: "coder" "delivered: …".


def describe(event: TrailEvent) -> Line | None:
    """None for an event that the next one makes clear."""
    line = _line(event.kind, event.data)
    return Line(line.tone, shorten(line.text, 500)) if line.text else None


def lines_of(events: Iterable[Event]) -> list[tuple[Event, Line]]:
    return [(event, line) for event in events if (line := describe(event))]


def describe_for_audit(event: TrailEvent, *, quiet_too: bool = False) -> Line | None:
    """`describe`, for a reader who must also see an event that somebody has tampered with."""
    try:
        line = describe(event)
        return line or (_quiet(event.kind, event.data) if quiet_too else None)
    except (LookupError, TypeError, ValueError, AttributeError):
        return None


def _quiet(kind: str, data: dict[str, Any]) -> Line | None:
    """Words for the events that a run's progress leaves out."""
    match kind:
        case "model.replied":
            words = _("called {tools}") if data["calls"] else _("called nothing")
            return Line("detail", words.format(tools=", ".join(data["calls"])))
        case "gate.tried":
            words = _("ran checks on a copy that is broken on purpose: {failed} of {checks} failed")
            return Line("detail", words.format(**data))
    return None


def headline(reason_code: str) -> str:
    """Why a run failed, in a few words. Blank if it did not."""
    return _(FAILURES[reason_code]) if reason_code else ""


def _line(kind: str, data: dict[str, Any]) -> Line:
    match kind:
        case "model.replied":
            return Line("detail", _("wrote: {text}").format(**data) if data["text"] else "")
        case "tool.used":
            outcome = f" → {data['outcome']}" if data["outcome"] else ""
            return Line("detail" if data["ok"] else "attention", data["call"] + outcome)
        case "role.told":
            return Line("detail", _(TOLD[data["cause"]]))
        case "envelope.closed":
            return _closed(data)
        case "task.returned" if data["rework"]:
            words = _("returned task {task} (rework {rework}): {findings}")
            return Line("bad", words.format(**data))
        case "task.returned":
            return Line("bad", _("returned task {task}: {findings}").format(**data))
        case "gate.checked":
            return _checked(data)
        case "gate.controlled":
            return _controlled(data)
        case "run.waiting":
            return Line("attention", _waiting(data))
        case "run.ended":
            return _ended(data)
    tone, template = EVENTS[kind]
    own = {name: translated(data[name]) for name in _OWN_WORDS if name in data}
    return Line(tone, _(template).format(**data | own))


def _closed(data: dict[str, Any]) -> Line:
    tool, said = data["closed_with"], data["handoff"].removeprefix("Conclusions: ")
    if tool not in CLOSED:
        return Line("bad", _("stopped: {said}").format(said=translated(said)))
    if tool == "verdict":
        said = translated(said)  # It opens with the product's own words.
    return Line("step", _(CLOSED[tool]).format(said=said))


def _checked(data: dict[str, Any]) -> Line:
    what, more = data["command"], data["checks"] - 1
    if more > 0:
        what = _("{command} and {more} more").format(command=what, more=more)
    why = translated(Evidence.Purpose(data["purpose"]).label).lower()
    if failed := data["failed"]:
        words = _("ran {what} ({why}): {failed} failed")
        return Line("bad", words.format(what=what, why=why, failed=failed))
    return Line("good", _("ran {what} ({why}): passed").format(what=what, why=why))


def _controlled(data: dict[str, Any]) -> Line:
    tried = _("broke the changed code on purpose, in {functions} place(s)").format(**data)
    if gaps := data["gaps"]:
        words = _("{tried}: {gaps} gap(s) in the checks")
        return Line("attention", words.format(tried=tried, gaps=gaps))
    return Line("good", _("{tried}: the checks left no gap").format(tried=tried))


def _waiting(data: dict[str, Any]) -> str:
    if data["waiting_for"] == "budget":
        return _("waits for a person: the budget is used up")
    if data["question"]:
        return _("waits for a person: {question}").format(**data)
    words = _("waits for a person: approval of the {what}")
    return words.format(what=translated(data["waiting_for"]))


def _ended(data: dict[str, Any]) -> Line:
    status = translated(data["status"])
    tone: Tone = "good" if data["status"] in ("delivered", "answered") else "bad"
    if why := headline(data["reason_code"]):
        return Line(tone, _("ended the run: {status}. {why}").format(status=status, why=why))
    if assurance := translated(data["assurance"]):
        words = _("ended the run: {status} ({assurance})")
        return Line(tone, words.format(status=status, assurance=assurance))
    return Line(tone, _("ended the run: {status}").format(status=status))
