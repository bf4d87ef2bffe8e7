"""A run's states, in the words and marks that its pages use."""

from collections.abc import Iterable
from typing import NamedTuple

from django import template
from django.utils.functional import Promise
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from projects.models import Check, Memory, Revision, Rule
from projects.pages.common.translation import translated
from projects.templatetags.pages import icon
from runs.models import Evidence, Run
from runs.progress.lines import headline
from runs.protocol.proof import VERIFIED

register = template.Library()
register.filter(headline)
Cited = Check | Memory | Revision | Rule


class State(NamedTuple):
    mark: str  # The name of an icon, and of a colour.
    label: str | Promise


_STATES = {
    # Of a run.
    "queued": State("idle", _("Queued")),
    "running": State("busy", _("Running")),
    "answer": State("attention", _("Waiting for an answer")),
    "plan": State("attention", _("Waiting for approval")),
    "result": State("attention", _("Waiting for approval")),
    "budget": State("attention", _("Out of budget")),
    "delivered": State("good", _("Delivered")),
    "answered": State("good", _("Answered")),
    "failed": State("bad", _("Failed")),
    "cancelled": State("stopped", _("Cancelled")),
    # Of a task.
    "pending": State("idle", _("To do")),
    "working": State("busy", _("Working")),
    "in_review": State("idle", _("In review")),
    "paused": State("attention", _("Paused")),
    "unfinished": State("stopped", _("Not accepted")),
    "accepted": State("good", _("Accepted")),
    # Of a function under a control.
    "noticed": State("good", _("A check notices")),
    "gap": State("bad", _("No check notices")),
    "untried": State("attention", _("Not tried")),
    "skipped": State("stopped", _("Does not apply")),
}


@register.filter
def state(subject: Run | str) -> State:
    if isinstance(subject, Run):
        return _STATES[subject.waiting_for or subject.status]
    return _STATES[subject]


@register.simple_tag
def mark(name: str) -> SafeString:
    tone, label = _STATES[name]
    return format_html('<span class="mark {}">{}{}</span>', tone, icon(tone), label)


@register.filter
def with_runs(rows: Iterable[Cited]) -> list[tuple[Cited, Run | None]]:
    """Each row with the run that it came from, in one query."""
    runs = Run.objects.select_related("endpoint").in_bulk({row.run_id for row in rows} - {None})
    return [(row, runs.get(row.run_id)) for row in rows]


@register.filter
def outcome(evidence: Evidence) -> State:
    if evidence.flaky:
        return State("attention", _("Flaky"))
    return State("good", _("Passed")) if evidence.passed else _STATES["failed"]


@register.filter
def duration(run: Run) -> str:
    if not (run.started_at and run.ended_at):
        return ""
    minutes, seconds = divmod(round((run.ended_at - run.started_at).total_seconds()), 60)
    hours, minutes = divmod(minutes, 60)
    words = _("%(h)d h %(m)d min") if hours else _("%(m)d min %(s)d s") if minutes else _("%(s)d s")
    return words % {"h": hours, "m": minutes, "s": seconds}


@register.simple_tag
def verified_sentence() -> str:
    return translated(VERIFIED)
