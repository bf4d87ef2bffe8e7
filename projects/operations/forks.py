"""Starting a project from another's files."""

from projects.access import Actor, Level, changing, require
from projects.git.graph import contents
from projects.models import Project
from projects.operations.imports import arrive
from projects.operations.projects import create_project
from projects.operations.revisions import get_revision, new_commit
from projects.workspace import objects
from projects.workspace.admission import check_tree
from projects.workspace.store import Store


def fork_project(
    actor: Actor, source: Project, commit: str, name: str, *, secret_slug: bool = False
) -> Project:
    """A new project of the actor's own, whose first revision holds the files of this one.

    Earlier revisions stay behind: they may hold what the new project's members should not see.
    """
    require(actor, source, Level.VIEWER)
    revision = get_revision(source, commit or source.head)
    check_tree(Store(source.pk), revision.tree)  # Of a pushed history, only the end was checked.
    needed = contents(source.pk, {revision.tree})
    project = create_project(actor, name, secret_slug=secret_slug)
    # Apart from the creation, whose lock holds up the whole site.
    objects.copy(source.pk, project.pk, needed)
    with changing(actor, project) as project:
        # The same files need the same protection from the web.
        project.web_access, project.has_imported = source.web_access, source.has_imported
        project.save(update_fields=["web_access", "has_imported"])
        message = f"Start from {source.name} at {revision.commit:.8}"
        arrive(project, actor, "fork", [new_commit(project, actor, revision.tree, message)])
    return project
