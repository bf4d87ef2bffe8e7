"""A run's page, and how a person steers the run from it."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.utils.translation import gettext as _

from projects.access import Actor
from projects.budget import parse_budget
from projects.pages.base import Context, ProjectPage, Window, project_context
from runs.models import Run
from runs.operations import control
from runs.operations.budget import set_budget
from runs.operations.pushes import consent_to_push, retry_push
from runs.operations.start import start_run
from runs.pages.live import Feed, Part
from runs.pages.scene import Scene, lines_of

# Each part of the page, with the kinds of event that change it.
PARTS = {
    "heading": ("run.",),
    "answer": ("run.",),
    "upstream": ("run.ended", "run.adopted", "upstream.", "push."),
    "steer": ("run.",),
    "result": ("run.",),
    "plan": ("run.", "task.", "envelope.sent"),
    "envelopes": ("run.", "envelope."),
    "facts": ("run.",),
    "bill": ("model.", "run.budgeted"),
}


class AboutRun(ProjectPage):
    tab = "requests"
    run: Run

    def load(self) -> None:
        self.run = control.get_run(self.actor, self.kwargs["run_id"])
        self.project, self.scene = self.run.project, Scene(self.run)

    def context(self) -> Context:
        return super().context() | {"run": self.run, "scene": self.scene}


class Progress(AboutRun):
    template = "runs/progress.html"

    def context(self) -> Context:
        events = Window(self.scene.events(), self.request.GET, 100, "number")
        return super().context() | {"lines": lines_of(events.rows[::-1]), "older": events.older}


class RunPage(Progress):
    template = "runs/run.html"

    def do_message(self) -> None:
        control.send_message(self.actor, self.run, self.field("text"))
        messages.success(self.request, _("Sent. The roles read it at their next step."))

    def do_approve(self) -> None:
        control.approve_run(self.actor, self.run)

    def do_budget(self) -> None:
        set_budget(self.actor, self.run, parse_budget(self.field("budget")))

    def do_cancel(self) -> None:
        control.cancel_run(self.actor, self.run)

    def do_adopt(self) -> None:
        control.adopt_draft(self.actor, self.run)

    def do_retry_push(self) -> None:
        retry_push(self.actor, self.run)

    def do_consent_to_push(self) -> None:
        consent_to_push(self.actor, self.run)

    def do_change(self) -> str:
        return start_run(self.actor, self.project, self.field("text")).get_absolute_url()

    def do_continue(self) -> str:
        run = start_run(self.actor, self.project, self.field("text"), continues=self.run)
        return run.get_absolute_url()


class RunFeed(Feed):
    def __init__(self, actor: Actor, query: Mapping[str, Any], run_id: UUID) -> None:
        self.actor, self.run = actor, control.get_run(actor, run_id)
        self.project = self.run.project

    def parts(self, after: int) -> list[Part]:
        scene = Scene(self.run)
        events = list(scene.events().filter(number__gt=after).order_by("number"))
        kinds = {event.kind for event in events}
        names = [name for name, news in PARTS.items() if any(k.startswith(news) for k in kinds)]
        if self.run.status == Run.Status.QUEUED and not names:  # It tells of the run ahead of it.
            others = self.project.events.filter(number__gt=after, kind__startswith="run.")
            names = ["answer"] if others.exists() else []
        context: Context = {"run": self.run, "scene": scene, "lines": lines_of(events)}
        if names:
            context |= project_context(self.actor, self.project)
        if context["lines"]:
            names.append("new_lines")
        return [(f"runs/run/{name}.html", context) for name in names]
