"""A project's own test command: found, tried once by a worker, and offered as a standing check."""

from procrastinate.contrib.django import app

from projects.access import ENGINE, Actor, changing
from projects.errors import Conflict, NotFound
from projects.events import record
from projects.models import Check, Project, Proposal
from projects.operations.checks import save_check
from projects.workspace.own_tests import find_test_command
from projects.workspace.store import Store

JOB = "try_proposal"


def open_proposal(project: Project) -> Proposal | None:
    found = Proposal.objects.filter(project=project, answered=False).first()
    return found if found and not project.checks.filter(command=found.command).exists() else None


def get_proposal(project: Project) -> Proposal:
    if (proposal := open_proposal(project)) is None:
        raise NotFound("No check is proposed.")
    return proposal


def propose_after_import(project: Project) -> None:
    """Each command is proposed once, however often files arrive. One that failed is tried anew."""
    command = find_test_command(Store(project.pk), project.tree)
    earlier = Proposal.objects.filter(project=project, command=command).first()
    if earlier and (earlier.answered or earlier.status == Proposal.Status.PASSED):
        return
    if command and not project.checks.filter(command=command).exists():
        _propose(project, ENGINE, command)


def propose_check(actor: Actor, project: Project) -> Proposal:
    """Look again and try again, such as after a change to the setup."""
    with changing(actor, project) as project:
        if not (command := find_test_command(Store(project.pk), project.tree)):
            raise Conflict("No test command was found in the files. Add a check by hand.")
        if project.checks.filter(command=command).exists():
            raise Conflict(f"The test command, {command}, is already a standing check.")
        return _propose(project, actor, command)


def accept_proposal(actor: Actor, project: Project, command: str | None = None) -> Check:
    """`command` is the one that the person saw, since an import can replace it."""
    with changing(actor, project) as project:
        proposal = get_proposal(project)
        if command not in (None, proposal.command):
            raise Conflict(f"The proposed command is now {proposal.command}.")
        Proposal.objects.filter(pk=proposal.pk).update(answered=True)
        return save_check(actor, project, command=proposal.command)


def decline_proposal(actor: Actor, project: Project) -> None:
    with changing(actor, project) as project:
        proposal = get_proposal(project)
        Proposal.objects.filter(pk=proposal.pk).update(answered=True)
        record(project, actor, "check.declined", command=proposal.command)


def queue_trial(proposal: Proposal) -> None:
    """The job becomes the claim, which shuts out every earlier one."""
    proposal.job_id = app.configure_task(JOB).defer(project_id=proposal.project_id)
    proposal.save()


def settle_trial(project: Project, proposal: Proposal, output: str) -> None:
    passed = proposal.exit_code == 0
    proposal.status = Proposal.Status.PASSED if passed else Proposal.Status.FAILED
    proposal.output = output
    proposal.save(update_fields=["status", "output", "exit_code", "seconds"])
    record(project, ENGINE, "check.tried", command=proposal.command, status=proposal.status)


def _propose(project: Project, actor: Actor, command: str) -> Proposal:
    queue_trial(proposal := Proposal(project=project, command=command, tree=project.tree))
    record(project, actor, "check.proposed", command=command)
    return proposal
