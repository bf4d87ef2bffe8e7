"""The project's standing checks, and how an accepted run changes them."""

from collections.abc import Collection, Sequence
from uuid import UUID

from django.db.models import QuerySet

from projects.events import record
from projects.models import Check, Project
from projects.sql.prepared import prepared
from projects.sql.statements import insert, save
from runs.gate.runner import GATE, Command
from runs.models import Run, Task
from runs.protocol.proof import Proof, in_turn


def binding(standing: Sequence[Check], retired: Collection[str]) -> list[Command]:
    """No role can drop a check that a person wrote."""
    kept = (check for check in standing if check.by_person or check.command not in retired)
    return [Command(check.command, check.expect, check.seconds) for check in kept]


def checks_of(project_id: int) -> list[Check]:
    return _checks(project=project_id)


@prepared
def _checks(*, project: int) -> QuerySet[Check]:
    return Check.objects.filter(project=project).order_by("id")


@prepared
def _accepted(*, run: UUID) -> QuerySet[Task]:
    tasks = Task.objects.filter(run=run, produces=True, status=Task.Status.ACCEPTED)
    return tasks.order_by("accepted_at")


def proof_before(run: Run, task: Task) -> Proof:
    """The proof of the accepted tasks whose work is in this task's base."""
    accepted = [other for other in _accepted(run=run.pk) if other != task]
    while accepted and accepted[-1].draft != task.base:
        accepted.pop()
    return in_turn([Proof(**each.proof) for each in accepted])


def after_run(standing: Sequence[Check], proof: Proof) -> list[Command]:
    """The checks as they will stand: each command once, with its newest expected text."""
    checks = {check.command: check for check in binding(standing, proof.retired)}
    by_person = {check.command for check in standing if check.by_person}
    reviewed = [check for check in proof.checks if check.command not in by_person]
    for check in reviewed:
        checks[check.command] = Command(check.command, check.expect)
    for check in proof.recounted:
        if check.command in checks:
            seconds = checks[check.command].seconds
            checks[check.command] = Command(check.command, check.expect, seconds)
    return list(checks.values())


def keep_checks(project: Project, run: Run, proof: Proof) -> None:
    standing = {check.command: check for check in checks_of(project.pk)}
    kept = {check.command: check for check in after_run(list(standing.values()), proof)}
    for command in sorted(standing.keys() - kept.keys()):
        standing[command].delete()
        record(project, GATE, "check.removed", run.pk, command=command)
    for command, wanted in kept.items():
        check = standing.get(command) or Check(project=project, command=command, by_person=False)
        if check.pk is None or check.expect != wanted.expect:
            check.expect, check.run_id = wanted.expect, run.pk
            if check.pk:
                save(check)
            else:
                insert(check)
            record(project, GATE, "check.saved", run.pk, command=command, expect=check.expect)
