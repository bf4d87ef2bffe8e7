"""Starting a run, afresh or from the draft of an earlier one."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from projects.access import Actor, changing
from projects.budget import Budget
from projects.errors import Conflict, Refusal, checked_text
from projects.events import record
from projects.models import Project
from projects.operations.checks import checked_command
from projects.roles.registry import registry
from projects.sql.prepared import prepared
from projects.sql.statements import insert
from projects.text import shorten
from runs.gate.json_schema import check_schema
from runs.models import Endpoint, Run, Schedule, Task
from runs.operations.attachments import Upload, attach
from runs.operations.endpoints import default_endpoint
from runs.operations.start_keys import start_key, started_with
from runs.operations.steering import get_run
from runs.protocol.routing import intents
from runs.state.lifecycle import start_next

MAX_REQUEST = 100_000
MAX_CHECKS = 20
# What a retry with the same key must repeat.
_ASKED = ("request", "checks", "intent", "inputs", "metadata", "schema", "unattended")


def start_run(
    actor: Actor,
    project: Project,
    request: str = "",
    *,
    checks: Sequence[Mapping[str, str]] = (),
    intent: str = "",
    payload: Mapping[str, Any] | None = None,
    metadata: Mapping[str, Any] | None = None,
    budget: Budget | None = None,
    attachments: Sequence[Upload] = (),
    schema: Mapping[str, Any] | None = None,
    unattended: bool = False,
    continues: Run | None = None,
    endpoint: Endpoint | None = None,
    schedule: Schedule | None = None,
    key: str | None = None,
) -> Run:
    """Queue a request. It starts at once if the project has no active run.

    Asked again with the same `key`, it returns the run that it started then.
    """
    _check_intent(project, intent)
    required = not (continues or (intent and payload))
    run = Run(
        author=actor.name,
        request=checked_text(request, "request", MAX_REQUEST, required=required),
        checks=_checked_commands(checks),
        intent=intent,
        inputs=_checked_json(payload, "payload", 1_000_000),
        metadata=_checked_json(metadata, "metadata", 16_000),
        schema=_checked_json(schema, "schema", 20_000),
        unattended=unattended,
        schedule=schedule,
    )
    if run.schema:
        check_schema(run.schema)
    used = None
    if key is not None:
        also_asked = [budget, attachments, continues.pk if continues else None]
        used = start_key(
            actor, project, key, [*(getattr(run, name) for name in _ASKED), *also_asked]
        )
    with changing(actor, project) as project:
        if used and (earlier := started_with(used)):
            return earlier
        run.project, run.endpoint = project, endpoint or default_endpoint()
        run.budget_unit, run.budget_amount = astuple(budget or project.budget)
        run.number = _next_number(project)
        run.attachments = attach(project, actor, attachments)
        tasks = _take_over(run, continues.pk) if continues else []
        insert(run)
        Task.objects.bulk_create(tasks)
        if used:
            used.run = run
            used.save(force_insert=True)
        record(project, actor, "run.requested", run.pk, [run], request=shorten(run.request, 200))
        start_next(project)
        return get_run(actor, run.pk)


def _check_intent(project: Project, intent: str) -> None:
    if intent and intent not in (offered := intents(registry(project))):
        raise Refusal(f"No role has the intent {intent!r}. Use: {', '.join(offered)}.")


def _checked_commands(checks: Sequence[Mapping[str, str]]) -> list[dict[str, str]]:
    if len(checks) > MAX_CHECKS:
        raise Refusal(f"A request has at most {MAX_CHECKS} checks.")
    commands = [checked_command(check["command"], check.get("expect", "")) for check in checks]
    return [{"command": command, "expect": expect} for command, expect in commands]


def _next_number(project: Project) -> int:
    return max((number for (number,) in _latest(project=project.pk)), default=0) + 1


@prepared
def _latest(*, project: int) -> QuerySet[Run, tuple[int]]:
    return Run.objects.filter(project=project).order_by("-number").values_list("number")[:1]


def _take_over(run: Run, earlier_id: UUID) -> list[Task]:
    """Give a new run the plan and the draft of an unsuccessful one. Returns its unsaved tasks."""
    earlier = run.project.runs.filter(pk=earlier_id).first()
    if earlier is None or not earlier.ended or earlier.succeeded:
        raise Conflict("Only a failed or cancelled run of this project can be continued.")
    if earlier.adopted_by:
        raise Conflict("This run's draft was adopted, so an ordinary request builds on it.")
    said = [earlier.earlier, earlier.request, *map(str, earlier.messages.order_by("id"))]
    if not run.request.strip():
        run.request = said.pop(1)
    run.continues, run.earlier = earlier, "\n\n".join(filter(None, said))
    run.base, run.merged, run.rules = earlier.base, earlier.merged, earlier.rules
    run.checks, run.inputs = run.checks or earlier.checks, run.inputs or earlier.inputs
    run.attachments = list(dict.fromkeys([*earlier.attachments, *run.attachments]))
    run.schema = run.schema or earlier.schema
    run.intent = run.intent or earlier.intent
    tasks = list(earlier.tasks.all())
    if all(task.status == Task.Status.PENDING for task in tasks):
        return []  # Nothing was paid for but the plan, and the new instructions may change it.
    run.plan_approved = True
    for task in tasks:
        task.pk, task.run, task.attempt, task.reworks = None, run, 1, 0
    return tasks


def _checked_json(value: Mapping[str, Any] | None, name: str, limit: int) -> Mapping[str, Any]:
    try:
        text = json.dumps(value or {}, ensure_ascii=False, allow_nan=False)
    except ValueError:
        raise Refusal(f"The {name} holds a number that JSON cannot express.") from None
    # JSON hides a NUL, which Postgres refuses, as an escape. An escaped backslash starts none.
    checked_text(text.replace("\\\\", "//").replace("\\u0000", "\0"), name, limit)
    return value or {}
