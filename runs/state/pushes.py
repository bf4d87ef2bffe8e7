"""A push's changes of status. Each function expects the project's lock to be held."""

from procrastinate.contrib.django import app

from projects.access import ENGINE
from projects.events import record
from projects.models import Project
from runs.models import Push, Run

JOB = "push_upstream"


def push_result(project: Project, run: Run) -> None:
    """The commit is in the branch's name, so no push ever has to move a branch."""
    if project.has_upstream:
        queue(Push(run=run, branch=f"agency/run-{run.number}-{run.revision:.8}"))


def queue(push: Push) -> None:
    """The new job becomes the claim, which shuts out every earlier one."""
    push.job_id = app.configure_task(JOB).defer(run_id=str(push.run_id))
    push.status, push.error = Push.Status.PENDING, ""
    push.save()


def settle(project: Project, push: Push, status: Push.Status, error: str = "") -> None:
    push.status, push.error = status, error
    push.save()
    record(project, ENGINE, f"push.{status}", push.run_id, branch=push.branch, error=error)
