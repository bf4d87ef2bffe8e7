"""Finding a revision, restoring one, and the steps by which the head moves."""

import re
import time
from collections.abc import Sequence
from uuid import UUID

from django.utils.text import slugify
from dulwich.objects import Commit, ObjectID, Tree

from projects.access import Actor, Level, changing, require
from projects.errors import Conflict, NotFound
from projects.events import record
from projects.models import EMPTY_TREE, Project, Revision
from projects.sql.statements import update
from projects.text import shorten
from projects.workspace.admission import check_tree
from projects.workspace.file_history import note_changes
from projects.workspace.store import Store
from projects.workspace.totals import check_growth


def tree_at(project: Project, revision: str = "") -> str:
    """The files of a revision, or of the head."""
    return get_revision(project, revision).tree if revision else project.tree


def get_revision(project: Project, revision: str) -> Revision:
    is_id = re.fullmatch("[0-9a-f]{7,40}", revision)
    found = project.revisions.filter(commit__startswith=revision).first() if is_id else None
    if found is None:
        raise NotFound("There is no such revision.")
    return found


def restore_revision(actor: Actor, project: Project, commit: str) -> Project:
    """Bring a revision's files back, as a new revision."""
    require(actor, project, Level.EDITOR)
    revision = get_revision(project, commit)
    # Of a pushed history, only the end was checked.
    check_tree(Store(project.pk), revision.tree, project.tree)
    subject = shorten(revision.message.partition("\n")[0], 55)
    with changing(actor, project) as project:
        if revision.tree == project.tree:
            raise Conflict("The project's files are already those of this revision.")
        move_head(project, actor, revision.tree, f"Restore {revision.commit:.8}: {subject}")
    return project


def move_head(
    project: Project, actor: Actor, tree: str, message: str, run_id: UUID | None = None
) -> None:
    """Commit this tree on top of the head."""
    if tree != project.tree:
        check_growth(Store(project.pk), project.tree, tree)
        revision = new_commit(project, actor, tree, message)
        revision.run_id = run_id
        set_head(project, actor, [revision])
        note_changes(revision)


def new_commit(project: Project, actor: Actor, tree: str, message: str, *merged: str) -> Revision:
    """Store a commit on top of the head. Its revision is not saved, and the head stays."""
    commit = Commit()
    commit.tree = ObjectID(tree.encode())
    commit.parents = [ObjectID(sha.encode()) for sha in (project.head, *merged) if sha]
    commit.author = commit.committer = _identity(actor.name).encode()
    commit.author_time = commit.commit_time = int(time.time())
    commit.author_timezone = commit.commit_timezone = 0
    commit.message = f"{message}\n".encode()
    Store(project.pk).save([commit, Tree()] if tree == EMPTY_TREE else [commit])
    return Revision(
        project=project,
        commit=commit.id.decode(),
        tree=tree,
        previous_tree=project.tree,
        message=message,
        author=actor.name,
    )


def set_head(project: Project, actor: Actor, revisions: Sequence[Revision]) -> None:
    """Add these to the history. The last becomes the head."""
    Revision.objects.bulk_create(revisions)
    last = revisions[-1]
    update(project, head=last.commit, tree=last.tree)
    about = {"commit": last.commit, "subject": last.message.partition("\n")[0]}
    record(project, actor, "revision.created", last.run_id, revisions, **about)


def _identity(name: str) -> str:
    """Hosts refuse a commit with no address. One under .invalid can be nobody else's."""
    name = " ".join(re.sub("[<>]", "", name).split()) or "agency"
    if re.fullmatch(r"[\w.+-]+@[\w-]+(\.[\w-]+)+", name, re.ASCII):
        return f"{name} <{name}>"
    return f"{name} <{slugify(name) or 'user'}@agency.invalid>"
