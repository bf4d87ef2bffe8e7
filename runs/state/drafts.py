"""A run's files, accepted or not."""

from projects.workspace.merge import merge
from projects.workspace.store import Store
from runs.models import Run, Task, plan_of


def draft_of(run: Run, store: Store) -> str:
    """All of the run's work so far. For a delivered run, that is its revision's tree.

    Its changes are those since `run.base`. Both are empty for a run that never started.
    """
    tree = run.merged
    for task in plan_of(run=run.pk):
        if task.status == Task.Status.WORKING and task.produces:
            tree = merge(store, task.base, tree, task.draft).tree
    return tree
