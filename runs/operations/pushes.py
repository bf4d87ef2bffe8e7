"""How a person moves a push to the upstream along."""

from projects.access import Actor, Level, changing
from projects.errors import Conflict, NotFound
from projects.events import record
from runs.models import Push, Run
from runs.state import pushes


def get_push(run: Run) -> Push:
    if (push := Push.objects.filter(run=run).first()) is None:
        raise NotFound("This run has nothing to push to an upstream.")
    return push


def retry_push(actor: Actor, run: Run) -> Push:
    with changing(actor, run.project) as project:
        if (push := get_push(run)).status != Push.Status.FAILED:
            raise Conflict("Only a push that failed can be tried again.")
        push.crashes = 0
        pushes.queue(push)
        record(project, actor, "push.retried", run.pk)
    return push


def consent_to_push(actor: Actor, run: Run) -> Push:
    with changing(actor, run.project, Level.OWNER) as project:
        if (push := get_push(run)).status != Push.Status.NEEDS_CONSENT:
            raise Conflict("This push is not waiting for consent.")
        push.consented_by = actor.name
        pushes.queue(push)
        record(project, actor, "push.consented", run.pk, url=push.url, paths=push.attachments)
    return push
