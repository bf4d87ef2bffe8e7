"""What each kind of envelope says."""

from collections.abc import Sequence

from projects.models import Check
from projects.text import shorten
from projects.workspace.diff import diff
from runs.engine.dispatch import payload_for
from runs.gate.testfiles import is_test
from runs.models import Task
from runs.protocol.endings import Rejected
from runs.protocol.payload import Payload
from runs.protocol.results import Verdict
from runs.stretch import Stretch

STANDING_SHOWN = 5


def for_task(stretch: Stretch, task: Task, plan: Sequence[Task]) -> Payload:
    earlier = [other for other in plan if other.number in task.depends_on]
    handoffs = [f"From task {other.number}:\n{other.handoff}" for other in earlier]
    if task.handoff:
        handoffs.append(f"Your last delivery, which the workspace still holds:\n{task.handoff}")
    return payload_for(
        stretch.run,
        goal=task.goal,
        checks=_checks(stretch),
        handoffs="\n".join(handoffs),
        files=", ".join(path for other in earlier for path in other.delivery.get("files", ())),
        findings=task.findings,
    )


def for_review(stretch: Stretch, task: Task, review: Task, gaps: str) -> Payload:
    # Tests come last, so that they are what a long diff loses.
    changes = sorted(diff(stretch.store, task.base, task.draft), key=lambda d: is_test(d.path))
    handoffs = f"The task was: {task.goal}\n{task.handoff}"
    if task.findings and not gaps:
        handoffs += f"\nAn earlier try was returned: {shorten(task.findings, 500)}"
    return payload_for(
        stretch.run,
        goal=review.goal,
        checks=_checks(stretch),
        handoffs=handoffs,
        outdates="\n".join(task.delivery["outdates"]),
        diff="\n".join(map(str, changes)),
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


def _checks(stretch: Stretch) -> str:
    standing = Check.objects.filter(project_id=stretch.run.project_id).order_by("-updated_at")
    latest = list(standing.values("command", "expect")[:STANDING_SHOWN])
    return "\n".join(
        check["command"] + (f"  (expects {check['expect']!r})" if check["expect"] else "")
        for check in [*stretch.run.checks, *latest]
    )
