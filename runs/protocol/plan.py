"""The contract that a plan is held to, and the order of its tasks."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from projects.roles import Role
from runs.protocol.results import Plan, PlannedTask
from runs.protocol.routing import intents

MAX_TASKS = 40


def violations(plan: Plan, registry: Sequence[Role]) -> list[str]:
    tasks = plan.tasks
    if not 1 <= len(tasks) <= MAX_TASKS:
        return [f"A plan has between 1 and {MAX_TASKS} tasks."]
    found = [problem for task in tasks for problem in _of_task(task, tasks, intents(registry))]
    if [task.id for task in tasks] != list(range(1, len(tasks) + 1)):
        found.insert(0, f"The ids must count up from 1, not {[task.id for task in tasks]}.")
    try:
        TopologicalSorter({task.id: prerequisites(task, tasks) for task in tasks}).prepare()
    except CycleError as error:
        found.append(f"The dependencies form a cycle: {' -> '.join(map(str, error.args[1]))}.")
    return found


def _of_task(
    task: PlannedTask, tasks: Sequence[PlannedTask], roles: dict[str, Role]
) -> Iterator[str]:
    for missing in sorted(set(task.depends_on) - {other.id for other in tasks}):
        yield f"Task {task.id} depends on task {missing}, which does not exist."
    producing = {t.id for t in tasks if t.intent in roles and roles[t.intent].produces}
    role = roles.get(task.intent)
    if role is None:
        yield f"Task {task.id}: no role has the intent {task.intent!r}. Use: {', '.join(roles)}."
    elif task.reviews is None:
        if role.produces and not any(other.reviews == task.id for other in tasks):
            review = f"intent {role.review_intent!r} and reviews: {task.id}"
            yield f"Task {task.id} has no review. Add a task with {review}."
    elif not role.reviews:
        yield f"Task {task.id} has `reviews`, but {task.intent!r} is not a reviewer's intent."
    elif task.reviews not in producing:
        yield f"Task {task.id} reviews task {task.reviews}, which is not a producing task."


def prerequisites(task: PlannedTask, tasks: Sequence[PlannedTask]) -> list[int]:
    """The tasks to be accepted first. Depending on a review is depending on what it reviews."""
    reviewed = {other.id: other.reviews for other in tasks if other.reviews is not None}
    return sorted({reviewed.get(number, number) for number in task.depends_on})


def direct_plan(intent: str, registry: Sequence[Role]) -> Plan:
    """The plan of a run that names its intent."""
    role = intents(registry)[intent]
    tasks = [PlannedTask(id=1, intent=intent, goal="Do what the request asks.")]
    if role.produces:
        goal = "Check that the work does what the request asks."
        tasks.append(PlannedTask(id=2, intent=role.review_intent, goal=goal, reviews=1))
    return Plan(tasks=tasks)
