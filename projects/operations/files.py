"""Reading, writing and deleting one file."""

from django.utils.translation import gettext as _

from projects.access import Actor, changing
from projects.errors import Conflict, NotFound
from projects.models import Project
from projects.operations.revisions import move_head
from projects.workspace.paths import check_size, clean_path
from projects.workspace.store import FOLDER, PLAIN, RUNNABLE, Content, Store


def read_file(project: Project, tree: str, path: str) -> bytes:
    data = Store(project.pk).read(tree, path)
    if data is None:
        raise NotFound("There is no such file.")
    return data


def saved_as(store: Store, path: str, *trees: str) -> str:
    """A file that came by git can have a name that `clean_path` would respell. It keeps it."""
    return path if any(store.find(tree, path) for tree in trees) else clean_path(path)


def put_file(
    actor: Actor, project: Project, path: str, data: bytes, *, seen: str | None = None
) -> Project:
    """Returns the project with its new head. The same bytes again make no revision.

    With `seen`, it refuses if the file is no longer as it was in that tree.
    """
    check_size(clean_path(path), len(data))
    store = Store(project.pk)
    with changing(actor, project) as project:
        path = saved_as(store, path, project.tree, seen or project.tree)
        store.check_room(project.tree, path)
        _check_unchanged(store, project, path, seen)
        old = store.find(project.tree, path)
        content = Content(data, RUNNABLE if old and old.mode == RUNNABLE else PLAIN)
        tree = store.apply(project.tree, {path: content})
        move_head(project, actor, tree, f"{'Edit' if old else 'Add'} {path}")
    return project


def delete_file(actor: Actor, project: Project, path: str, *, seen: str | None = None) -> Project:
    store = Store(project.pk)
    with changing(actor, project) as project:
        old = store.find(project.tree, path)
        if old is None or old.mode == FOLDER:
            raise NotFound("There is no such file.")
        _check_unchanged(store, project, path, seen)
        move_head(project, actor, store.apply(project.tree, {path: None}), f"Delete {path}")
    return project


def _check_unchanged(store: Store, project: Project, path: str, seen: str | None) -> None:
    if seen is None:
        return
    then, now = store.find(seen, path), store.find(project.tree, path)
    if then == now:
        return
    if then is None:
        reason = _("%(path)s already exists. Choose another name, or edit that file.")
    elif now is None:
        reason = _("%(path)s was deleted after you opened it, so your change was not made.")
    else:
        reason = _("%(path)s was changed after you opened it, so your change was not made.")
    raise Conflict(reason % {"path": path})
