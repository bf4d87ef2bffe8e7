"""Work that comes from outside: a push, an archive, or several files at once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Literal

from django.db import transaction

from projects.access import Actor, Level, changing, require
from projects.errors import Conflict, Refusal
from projects.events import record
from projects.git import archives
from projects.git.graph import Graph
from projects.git.intake import revisions_to, taking
from projects.models import Project, Revision
from projects.operations.proposals import propose_after_import
from projects.operations.revisions import new_commit, set_head
from projects.text import shorten, storable
from projects.workspace import objects
from projects.workspace.admission import check_tree
from projects.workspace.file_history import note_changes
from projects.workspace.objects import BLOB, Raw
from projects.workspace.paths import MAX_FILE_BYTES, check_size, clean_path, parents
from projects.workspace.store import RUNNABLE, Content, File, Store

Way = Literal["push", "archive", "upload", "upstream", "fork"]


def arrive(project: Project, actor: Actor, way: Way, revisions: Sequence[Revision]) -> None:
    """What happens after any import. The project's lock is held."""
    set_head(project, actor, revisions)
    # It takes too long for the lock. Django's report of a failure would itself fail on a partial.
    transaction.on_commit(lambda: note_changes(*revisions), robust=True)
    record(project, actor, "files.imported", way=way, commit=project.head, commits=len(revisions))
    propose_after_import(project)
    if way not in ("upload", "fork") and not project.has_imported:
        # A page that a role reads could talk it into sending private code away in an address.
        if project.web_access:
            record(project, actor, "web.closed")
        project.has_imported, project.web_access = True, False
        project.save(update_fields=["has_imported", "web_access"])


def push_commits(actor: Actor, project: Project, tip: str, pack: IO[bytes]) -> None:
    """Move the head forward to `tip`, whose new objects are in the pack."""
    require(actor, project, Level.EDITOR)
    if tip == project.head:
        return
    with taking(project.pk, pack, tip) as graph:
        _check_forward(graph, project.head, tip)
        check_tree(Store(project.pk), graph.commits[tip].tree, project.tree)
    revisions = revisions_to(project, graph, tip)
    with changing(actor, project) as current:
        if current.head != project.head:
            raise Conflict(_BEHIND)
        arrive(current, actor, "push", revisions)


_BEHIND = (
    "Not a fast-forward: main has commits that you do not have.\n"
    "History is never rewritten here. Take them in, and push again:\n"
    "  git pull --rebase REMOTE main"
)
_UNRELATED = (
    "Not a fast-forward: the project already has a history of its own.\n"
    "Push into a new, empty project, or join the two histories and push again:\n"
    "  git pull --no-rebase --allow-unrelated-histories REMOTE main"
)


def _check_forward(graph: Graph, head: str, tip: str) -> None:
    if head and head not in graph.reach([tip]):
        raise Conflict(_BEHIND if graph.merge_base(head, tip) else _UNRELATED)


def upload_archive(
    actor: Actor, project: Project, file: IO[bytes], name: str = "", folder: str = ""
) -> Project:
    """Add the archive's files, as one revision. Files that it does not hold stay."""
    subject = f"Unpack {shorten(storable(name), 60) or 'an archive'}"
    return _add(actor, project, "archive", archives.unpack(file), folder, subject)


def upload_files(
    actor: Actor, project: Project, files: Sequence[tuple[str, IO[bytes]]], folder: str = ""
) -> Project:
    require(actor, project, Level.EDITOR)
    if not files:
        raise Refusal("Choose at least one file.")

    def contents() -> Iterator[tuple[str, Content]]:
        for name, file in files:
            check_size(name, len(data := file.read(MAX_FILE_BYTES + 1)))
            yield clean_path(name), Content(data)

    subject = f"Upload {clean_path(files[0][0]) if len(files) == 1 else f'{len(files)} files'}"
    return _add(actor, project, "upload", contents(), folder, subject)


def _add(
    actor: Actor,
    project: Project,
    way: Way,
    contents: Iterable[tuple[str, Content]],
    folder: str,
    subject: str,
) -> Project:
    require(actor, project, Level.EDITOR)
    prefix = f"{clean_path(folder)}/" if folder.strip(" ./") or ".." in folder else ""
    store, files = Store(project.pk), dict[str, File]()

    def blobs() -> Iterator[Raw]:
        for path, (data, mode) in contents:
            if way == "upload" and prefix + path in files:
                raise Refusal(f"Two of the files are named {path}.")
            blob = Raw.of(BLOB, data)
            files[clean_path(prefix + path)] = File(mode, blob.sha)
            yield blob

    unsaved = blobs()
    while True:
        with transaction.atomic():  # A refusal leaves nothing behind.
            objects.write(project.pk, unsaved)
            tree = _laid_over(store, project.tree, files, keep_modes=way == "upload")
            if tree == project.tree:
                return project
            revision = new_commit(project, actor, tree, subject)
        with changing(actor, project) as current:
            if current.head == project.head:  # Or else lay the files over the new head, unlocked.
                arrive(current, actor, way, [revision])
                return current
        project = current


def _laid_over(store: Store, tree: str, files: dict[str, File], *, keep_modes: bool) -> str:
    for path, file in files.items():
        store.check_room(tree, path)
        if clash := next((parent for parent in parents(path) if parent in files), None):
            raise Refusal(f"{clash} is not a folder, so it cannot hold {path}.")
        if keep_modes and (old := store.find(tree, path)) and old.mode == RUNNABLE:
            files[path] = file._replace(mode=RUNNABLE)
    result = store.apply(tree, files)
    check_tree(store, result, tree)
    return result
