"""The end of a run whose tasks are all accepted: judge the whole, then move the head."""

from uuid import UUID

from django.db.models import QuerySet

from projects.access import Actor
from projects.models import ActorType, Event, Project
from projects.operations.revisions import move_head
from projects.sql.prepared import prepared
from projects.sql.statements import update
from projects.text import clip, shorten
from runs.bridge import bridge
from runs.engine import transitions
from runs.engine.rebase import follow_head
from runs.gate.gate import open_gate
from runs.gate.standing import keep_checks
from runs.models import Run, Task
from runs.protocol.endings import Reason, Rejected
from runs.protocol.proof import Proof, in_turn
from runs.state import lifecycle
from runs.state.pushes import push_result
from runs.stretch import Stretch


async def conclude(stretch: Stretch, plan: list[Task]) -> None:
    """If the run is still running afterwards, there is more to do and `carry` goes round again."""
    run = stretch.run
    last = transitions.merged_last(plan)
    proof = None
    if last.produces and not await bridge(_has_news, run):
        producing = sorted((t for t in plan if t.produces), key=lambda t: str(t.accepted_at))
        try:
            gate = await open_gate(stretch, last)
            proof = await gate.judge_whole(in_turn([Proof(**t.proof) for t in producing]))
        except Rejected as rejection:
            await stretch.write(transitions.send_back, run, last, rejection)
            return
    if not await stretch.write(_end, run, plan, proof):
        await follow_head(stretch)


def _has_news(run: Run) -> bool:
    """Whether the person has said something that no role has seen."""
    while not lifecycle.has_unheard_message(run):
        if (earlier := run.continues) is None or run.envelopes.exists():
            return False
        # It took over finished work, and has asked no role. Only the same request is no news.
        if _asked(run) != _asked(earlier):
            return True
        run = earlier
    return True


def _asked(run: Run) -> tuple[object, ...]:
    return run.request, run.inputs, run.attachments


def _end(project: Project, run: Run, plan: list[Task], proof: Proof | None) -> bool:
    """Returns False if the head has moved, and the work must be merged and judged again."""
    last = transitions.merged_last(plan)
    if _has_news(run):
        word = Rejected("user", "The person has more to say about the result. Act on it.")
        transitions.send_back(project, run, last, word, counted=False)
        return True
    reply = "\n\n".join(task.delivery["conclusions"] for task in plan if task.reviews is None)
    if not last.produces:
        update(run, reply=reply)
        lifecycle.end(project, run, Run.Status.ANSWERED)
    elif proof is None or project.tree != run.base:
        return False
    elif run.merged == run.base:
        reason = "Taken together, the tasks changed no file."
        lifecycle.fail(project, run, Reason.NO_CHANGE, reason)
    else:
        update(run, reply=reply, proof=proof.model_dump(), assurance=proof.assurance)
        if _needs_approval(project, proof) and not run.result_approved:
            lifecycle.wait(project, run, Run.WaitingFor.RESULT)
        else:
            _deliver(project, run, proof)
    return True


def _needs_approval(project: Project, proof: Proof) -> bool:
    if project.approve_result == Project.ResultApproval.UNVERIFIED:
        return proof.assurance != "verified"
    return project.approve_result == Project.ResultApproval.ALWAYS


def _deliver(project: Project, run: Run, proof: Proof) -> None:
    subject = shorten(run.request or run.reply, 72)
    whole = f"{clip(run.request.strip(), 2000)}\n\n" if len(run.request.strip()) > 72 else ""
    message = f"{subject}\n\n{whole}{run.reply}\n\nRun: {run.number}\nAssurance: {proof.assurance}"
    [(token, actor_type)] = _requester(run=run.pk)
    author = Actor(run.author, "engine", token=token, acts_as=ActorType(actor_type))
    move_head(project, author, run.merged, message, run.pk)
    keep_checks(project, run, proof)
    update(run, revision=project.head)
    push_result(project, run)
    lifecycle.end(project, run, Run.Status.DELIVERED)


@prepared
def _requester(*, run: UUID) -> QuerySet[Event, tuple[str, str]]:
    asked = Event.objects.filter(run_id=run, kind="run.requested")
    return asked.values_list("token", "actor_type")
