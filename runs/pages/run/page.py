"""A run's page, and how a person steers the run from it."""

from functools import partial

from django.contrib import messages
from django.utils.translation import gettext as _

from projects.access import Actor, Level, may
from projects.budget import parse_budget
from projects.pages.common.base import Context, ProjectPage, Window, number
from runs.models import Run
from runs.operations import steering
from runs.operations.budget import set_budget
from runs.operations.pushes import consent_to_push, retry_push
from runs.operations.start import start_run
from runs.pages.run.scene import Scene
from runs.pages.run.work import Work
from runs.progress.lines import lines_of


def run_context(actor: Actor, scene: Scene) -> Context:
    """For a run's page and its pushes alike. Only what a template asks for is read."""
    run = scene.run
    may_consent = partial(may, actor, run.project, Level.OWNER)
    return {"run": run, "scene": scene, "work": Work(run), "may_consent": may_consent}


class AboutRun(ProjectPage):
    tab = "requests"
    run: Run

    def load(self) -> None:
        self.run = steering.get_run(self.actor, self.kwargs["run_id"])
        self.project, self.scene = self.run.project, Scene(self.run)

    def context(self) -> Context:
        return super().context() | run_context(self.actor, self.scene)


class Progress(AboutRun):
    template = "runs/run/details/progress.html"
    most_lines = 100

    def context(self) -> Context:
        events = Window(self.scene.events(), self.request.GET, self.most_lines, "number")
        return super().context() | {"lines": lines_of(events.rows[::-1]), "older": events.older}


class RunPage(Progress):
    template = "runs/run/page.html"
    most_lines = 40

    def do_message(self) -> None:
        steering.send_message(self.actor, self.run, self.field("text"))
        messages.success(self.request, _("Sent. The roles read it at their next step."))

    def do_approve(self) -> None:
        steering.approve_run(self.actor, self.run, wait_id=number(self.typed, "wait_id"))

    def do_budget(self) -> None:
        set_budget(self.actor, self.run, parse_budget(self.field("budget")))

    def do_cancel(self) -> None:
        steering.cancel_run(self.actor, self.run)

    def do_adopt(self) -> None:
        steering.adopt_draft(self.actor, self.run)

    def do_retry_push(self) -> None:
        retry_push(self.actor, self.run)

    def do_consent_to_push(self) -> None:
        consent_to_push(self.actor, self.run)

    def do_change(self) -> str:
        return start_run(self.actor, self.project, self.field("text")).get_absolute_url()

    def do_continue(self) -> str:
        run = start_run(self.actor, self.project, self.field("text"), continues=self.run)
        return run.get_absolute_url()
