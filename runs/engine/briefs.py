"""What each kind of envelope says."""

import json
from collections.abc import Sequence

from projects.text import shorten
from projects.workspace.diff import diff
from runs.engine.envelopes.order import payload_for
from runs.engine.review_diff import show
from runs.gate.attachments import attachments_of
from runs.gate.facts import carried_over
from runs.gate.standing import checks_of
from runs.gate.testfiles import is_test
from runs.models import Task
from runs.protocol.endings import Rejected
from runs.protocol.payload import Payload
from runs.protocol.results import Fact, Verdict
from runs.stretch import Stretch

STANDING_SHOWN = 5


def for_task(
    stretch: Stretch, task: Task, plan: Sequence[Task], passed_on: bool = False
) -> Payload:
    earlier = [other for other in plan if other.number in task.depends_on]
    handoffs = [f"From task {other.number}:\n{other.handoff}" for other in earlier]
    if passed_on:
        handoffs.append(f"The {task.producers[-1]} passes this work on to you:\n{task.handoff}")
    elif task.handoff:
        handoffs.append(f"Your last delivery, which the workspace still holds:\n{task.handoff}")
        if task.delivery.get("facts"):
            handoffs.append("If you list facts again they replace its facts, so list them all.")
    return payload_for(
        stretch.run,
        goal=task.goal,
        checks=_checks(stretch),
        handoffs="\n".join(handoffs),
        files=", ".join(
            path for each in [*earlier, task] for path in each.delivery.get("files", ())
        ),
        facts=_facts(task, plan),
        findings=task.findings,
    )


def for_review(
    stretch: Stretch, task: Task, review: Task, plan: Sequence[Task], gaps: str
) -> Payload:
    run, store = stretch.run, stretch.store
    # Tests come last, so that they are what a long diff loses.
    changes = sorted(diff(store, task.base, task.draft), key=lambda d: is_test(d.path))
    shown = show(changes, refactor=task.refactor)
    handoffs = f"The task was: {task.goal}\n{task.handoff}"
    if task.findings and not gaps:
        handoffs += f"\nAn earlier try was returned: {shorten(task.findings, 500)}"
    return payload_for(
        stretch.run,
        goal=review.goal,
        checks=_checks(stretch),
        handoffs=handoffs,
        outdates="\n".join(task.delivery["outdates"]),
        attachments="\n".join(map(str, attachments_of(store, run, stretch.registry))),
        facts=_facts(task, plan, *map(str, carried_over(store, run, task.draft))),
        diff=shown.diff,
        removed=shown.removed,
        findings=gaps,
    )


def gaps(found: Sequence[str], verdict: Verdict) -> str:
    given = verdict.model_dump_json(include={"checks", "retire"}, exclude_defaults=True)
    return "\n".join(
        [
            f"You passed this work with {given}. The gate then broke each changed function in turn "
            "(returning junk at once, or a slightly altered result) and reran your checks:",
            *(f"- {gap}" for gap in found[:30]),
            "Add tests that call these and assert exact results, then give your whole verdict "
            "again. If one cannot be tested here, say why.",
        ]
    )


def conflict(paths: Sequence[str]) -> Rejected:
    return Rejected(
        "gate",
        f"Other accepted work also changed {', '.join(paths)}, and is now merged into the "
        "workspace. Keep both: resolve each <<<<<<< marker. Where a file has none, your change "
        "to it was left out, so make it again.",
    )


def _facts(task: Task, plan: Sequence[Task], *more: str) -> str:
    """The task's own facts, and those of every task that it rests on."""
    numbers = {task.number}
    for _ in plan:
        numbers |= {n for each in plan if each.number in numbers for n in each.depends_on}
    facts = (f for each in plan if each.number in numbers for f in each.delivery.get("facts", ()))
    lines = [*(str(Fact(**fact)) for fact in facts), *more]
    return "\n".join(f"- {line}" for line in dict.fromkeys(lines))


def _checks(stretch: Stretch) -> str:
    standing = sorted(checks_of(stretch.run.project_id), key=lambda c: c.updated_at, reverse=True)
    latest = [{"command": c.command, "expect": c.expect} for c in standing[:STANDING_SHOWN]]
    lines = [
        check["command"] + (f"  (expects {check['expect']!r})" if check["expect"] else "")
        for check in [*stretch.run.checks, *latest]
    ]
    if latest and not stretch.run.checks:  # The request's own are never excused.
        lines.append("(A test that already failed before this request is excused.)")
    if stretch.run.schema:
        schema = json.dumps(stretch.run.schema, ensure_ascii=False)
        lines.append(f"Deliver the data as a .json file that fits this JSON Schema: {schema}")
    return "\n".join(lines)
