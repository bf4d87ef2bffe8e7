import re
import time
from uuid import UUID

from dulwich.objects import Commit, ObjectID

from projects.access import Actor, changing
from projects.errors import NotFound
from projects.events import record
from projects.models import Project, Revision
from projects.workspace.paths import check_size, clean_path
from projects.workspace.store import FOLDER, PLAIN, RUNNABLE, Content, Store


def tree_at(project: Project, revision: str = "") -> str:
    """The files of a revision, or of the head."""
    return get_revision(project, revision).tree if revision else project.tree


def get_revision(project: Project, revision: str) -> Revision:
    is_id = re.fullmatch("[0-9a-f]{7,40}", revision)
    found = project.revisions.filter(commit__startswith=revision).first() if is_id else None
    if found is None:
        raise NotFound("There is no such revision.")
    return found


def read_file(project: Project, tree: str, path: str) -> bytes:
    data = Store(project.pk).read(tree, path)
    if data is None:
        raise NotFound("There is no such file.")
    return data


def put_file(actor: Actor, project: Project, path: str, data: bytes) -> Project:
    """Returns the project with its new head. The same bytes again make no revision."""
    path = clean_path(path)
    check_size(path, len(data))
    store = Store(project.pk)
    with changing(actor, project) as project:
        store.check_room(project.tree, path)
        old = store.find(project.tree, path)
        content = Content(data, RUNNABLE if old and old.mode == RUNNABLE else PLAIN)
        tree = store.apply(project.tree, {path: content})
        move_head(project, actor, tree, f"{'Edit' if old else 'Add'} {path}")
    return project


def delete_file(actor: Actor, project: Project, path: str) -> Project:
    store = Store(project.pk)
    with changing(actor, project) as project:
        old = store.find(project.tree, path)
        if old is None or old.mode == FOLDER:
            raise NotFound("There is no such file.")
        move_head(project, actor, store.apply(project.tree, {path: None}), f"Delete {path}")
    return project


def move_head(
    project: Project, actor: Actor, tree: str, message: str, run_id: UUID | None = None
) -> None:
    """Commit this tree on top of the head."""
    if tree == project.tree:
        return
    commit = Commit()
    commit.tree = ObjectID(tree.encode())
    commit.parents = [ObjectID(project.head.encode())] if project.head else []
    commit.author = commit.committer = f"{actor.name} <>".encode()
    commit.author_time = commit.commit_time = int(time.time())
    commit.author_timezone = commit.commit_timezone = 0
    commit.message = f"{message}\n".encode()
    Store(project.pk).save([commit])
    Revision.objects.create(
        project=project,
        commit=commit.id.decode(),
        tree=tree,
        previous_tree=project.tree,
        message=message,
        author=actor.name,
        run_id=run_id,
    )
    project.head, project.tree = commit.id.decode(), tree
    project.save(update_fields=["head", "tree"])
    subject = message.partition("\n")[0]
    record(project, actor, "revision.created", run_id, commit=project.head, subject=subject)
