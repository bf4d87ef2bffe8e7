"""Moving a run's work onto a head that a person has changed meanwhile."""

from projects.models import Project
from projects.sql.statements import update
from projects.workspace.merge import Merged, merge
from runs.bridge import bridge
from runs.engine import briefs, transitions
from runs.models import Task
from runs.stretch import Stretch


async def follow_head(stretch: Stretch) -> None:
    """Call it only between attempts: the files of an open envelope do not move."""
    run = stretch.run
    head = await bridge(lambda: Project.objects.get(pk=run.project_id).tree)
    if head == run.base:
        return

    def moved(tree: str) -> Merged:
        return merge(stretch.store, run.base, head, tree)

    def move_tasks() -> list[Task]:
        tasks = list(run.tasks.exclude(base=""))
        for task in tasks:
            task.base, task.draft = moved(task.base).tree, moved(task.draft).tree
        return tasks

    tasks, merged = await bridge(move_tasks), await bridge(moved, run.merged)

    def save(project: Project) -> None:
        Task.objects.bulk_update(tasks, ["base", "draft"])
        update(run, base=head, merged=merged.tree)
        if merged.conflicts:
            last = transitions.merged_last(tasks)
            transitions.send_back(project, run, last, briefs.conflict(merged.conflicts))

    await stretch.write(save)
