"""A run's changes of status. Each function expects the project's lock to be held."""

from django.db.models import QuerySet
from django.utils import timezone
from procrastinate.contrib.django import app

from projects.access import ENGINE, Actor
from projects.events import record
from projects.models import Project
from projects.operations.rules import learn_rules
from projects.roles.registry import freeze
from projects.sql.prepared import prepared
from projects.sql.statements import update
from runs.models import Run, Webhook
from runs.protocol.endings import Reason
from runs.state.memory import remember
from runs.webhooks.queue import announce

JOB = "carry_run"


@prepared
def _first_unfinished(*, project: int) -> QuerySet[Run]:
    return Run.objects.filter(project=project, status__in=Run.UNFINISHED).order_by("number")[:1]


def start_next(project: Project) -> None:
    """Start the oldest queued run, unless one is active."""
    for run in _first_unfinished(project=project.pk):
        if run.status != Run.Status.QUEUED:
            return
        base, merged = run.base or project.tree, run.merged or project.tree
        start = {"base": base, "merged": merged, "awaits_upstream": project.has_upstream}
        update(run, **start, lineup_id=freeze(project), started_at=timezone.now())
        hand_to_worker(run)
        record(project, ENGINE, "run.started", run.pk)


def hand_to_worker(run: Run, delay: int = 0) -> None:
    """Queue a new stretch. Its job becomes the claim, which shuts out every earlier one."""
    job = app.configure_task(JOB, schedule_in={"seconds": delay} if delay else None)
    job_id = job.defer(run_id=str(run.pk))
    update(run, status=Run.Status.RUNNING, job_id=job_id, waiting_for="", question="", asked_at="")


def wait(
    project: Project, run: Run, what: Run.WaitingFor, question: str = "", asked_at: str = ""
) -> None:
    if run.unattended and what == Run.WaitingFor.BUDGET:
        reason = f"The run has used up its budget of {run.budget}. Continue it to spend more."
        fail(project, run, Reason.BUDGET, reason)
        return
    if run.unattended:
        reason = f"The {what} needs a member's approval, and the run is unattended."
        fail(project, run, Reason.NEEDS_PERSON, reason)
        return
    update(run, status=Run.Status.WAITING, waiting_for=what, question=question, asked_at=asked_at)
    record(project, ENGINE, "run.waiting", run.pk, waiting_for=what, question=question)
    announce(project, run, Webhook.Kind.WAITING)


def fail(project: Project, run: Run, code: Reason, reason: str) -> None:
    update(run, reason_code=code, reason=reason)
    end(project, run, Run.Status.FAILED)


def end(project: Project, run: Run, status: Run.Status, actor: Actor = ENGINE) -> None:
    assurance = run.assurance if status == Run.Status.DELIVERED else ""
    now = timezone.now()
    update(run, status=status, assurance=assurance, waiting_for="", question="", ended_at=now)
    if run.succeeded:
        learn_rules(project, actor, run.rules, run.pk)
    remember(run)
    outcome = {"status": status, "assurance": assurance, "reason_code": run.reason_code}
    record(project, actor, "run.ended", run.pk, **outcome)
    announce(project, run, Webhook.Kind.ENDED)
    start_next(project)


def has_unheard_message(run: Run) -> bool:
    """A run does not end, or ask for approval, while a person's word has reached no role."""
    if run.last_message <= run.heard:
        return False
    return run.messages.filter(pk__gt=run.heard, question="").exists()
