"""What is pushed to a run's page."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db.models import Max, Q

from projects.access import Actor
from projects.live.glimpses import Glimpse
from projects.models import Event
from projects.pages.common.base import Context, project_context
from runs.models import Envelope, Run
from runs.operations import steering
from runs.pages.live import Feed, Part
from runs.pages.run.page import run_context
from runs.pages.run.scene import Scene
from runs.pages.run.work import Work
from runs.progress.lines import lines_of

# Each part of the page, with the kinds of event that change it.
PARTS = {
    "heading": ("run.",),
    "answer": ("run.",),
    "upstream": ("run.ended", "run.adopted", "upstream.", "push."),
    "steer": ("run.",),
    "result": ("run.",),
    "plan": ("run.", "task.", "envelope.sent"),
    "trajectory": ("run.", "task.", "envelope."),
    "about": ("run.",),
    "cost": ("model.", "run.budgeted"),
    "bill": ("model.",),
}


class RunFeed(Feed):
    def __init__(self, actor: Actor, query: Mapping[str, Any], run_id: UUID) -> None:
        self.actor, self.run = actor, steering.get_run(actor, run_id)
        self.project, self.run_id = self.run.project, str(self.run.pk)

    def parts(self, after: int) -> list[Part]:
        scene = Scene(self.run)
        events = list(scene.events().filter(number__gt=after).order_by("number"))
        kinds = {event.kind for event in events}
        names = [name for name, news in PARTS.items() if any(k.startswith(news) for k in kinds)]
        if self.run.status == Run.Status.QUEUED and not names:  # It tells of the run ahead of it.
            others = self.project.events.filter(number__gt=after, kind__startswith="run.")
            names = ["answer"] if others.exists() else []
        context = run_context(self.actor, scene)
        if names:
            context |= project_context(self.actor, self.project)
        if lines := lines_of(events):
            context["lines"] = lines
            names.append("new_lines")
        if events and (news := _envelope_news(context["work"], events)):
            context |= news
            names.append("envelope_news")
        return [(f"runs/run/{name}.html", context) for name in names]

    def writing(self, glimpses: list[Glimpse]) -> tuple[list[Glimpse], list[Part]]:
        pairs = []
        if glimpses and self.run.status == Run.Status.RUNNING:
            heard = {glimpse.envelope: glimpse for glimpse in glimpses}
            working = self.run.envelopes.filter(pk__in=heard, status=Envelope.Status.OPEN)
            rows = working.defer("payload", "result").annotate(reached=Max("entries__position"))
            pairs = [
                (row, heard[row.pk])
                for row in rows.order_by("id")
                if row.reached < heard[row.pk].position
            ]
        shown = {"writing": [(row, glimpse.text) for row, glimpse in pairs]}
        return [glimpse for _, glimpse in pairs], [("runs/run/writing.html", shown)]


def _envelope_news(work: Work, events: list[Event]) -> Context:
    """A row is added once. After that only its line is replaced, so what is open in it stays."""
    new = {event.data["envelope"] for event in events if event.kind == "envelope.sent"}
    changed = Q(pk__in={event.data["envelope"] for event in events if "envelope" in event.data})
    if any(event.kind.startswith("run.") and event.kind != "run.adopted" for event in events):
        changed |= Q(status=Envelope.Status.OPEN)  # They work only while the run does.
    rows = list(work.envelopes().filter(changed))
    added = [row for row in rows if row.pk in new]
    moved = [row for row in rows if row.pk not in new]
    return {"envelopes": added, "moved": moved} if rows else {}
