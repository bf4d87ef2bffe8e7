"""The files that come with a request."""

from collections.abc import Iterable, Sequence
from itertools import chain, count
from pathlib import PurePosixPath

from django.core.files.uploadedfile import UploadedFile

from projects.access import Actor
from projects.errors import Refusal
from projects.models import Project
from projects.operations.revisions import move_head
from projects.sources import INPUTS
from projects.workspace.paths import check_size, clean_path
from projects.workspace.store import FOLDER, LINK, Content, Store

MAX_ATTACHMENTS = 200
Upload = tuple[str, bytes | None]  # With no bytes, the path of a file that is already in inputs/.


def uploaded(files: Iterable["UploadedFile[bytes]"]) -> list[Upload]:
    return [(file.name or "", file.read()) for file in files]


def attach(project: Project, actor: Actor, uploads: Sequence[Upload]) -> list[str]:
    """Commit a request's attachments under inputs/, and return their paths.

    Nothing is overwritten: an earlier run, or a queued one, may rest on the file of that name.
    """
    if len(uploads) > MAX_ATTACHMENTS:
        raise Refusal(f"A request has at most {MAX_ATTACHMENTS} attachments.")
    store = Store(project.pk)
    new: dict[str, bytes] = {}
    paths = []
    for name, data in uploads:
        if data is None:
            path = INPUTS + clean_path(name).removeprefix(INPUTS)
            if (file := store.find(project.tree, path)) is None or file.mode in (FOLDER, LINK):
                raise Refusal(f"There is no file {path} to attach.")
        else:
            check_size(name, len(data))
            path = _free_path(store, project.tree, new, name, data)
            store.check_room(project.tree, path)
            new[path] = data
        paths.append(path)
    tree = store.apply(project.tree, {path: Content(data) for path, data in new.items()})
    move_head(project, actor, tree, f"Attach {next(iter(new)) if len(new) == 1 else 'files'}")
    return list(dict.fromkeys(paths))


def _free_path(store: Store, tree: str, new: dict[str, bytes], name: str, data: bytes) -> str:
    """The first of name, name-2, name-3 and so on that is unused or holds these very bytes."""
    wanted = PurePosixPath(clean_path(name.replace("\\", "/").rpartition("/")[2]))
    stems = chain([wanted.stem], (f"{wanted.stem}-{number}" for number in count(2)))

    def fits(path: str) -> bool:
        if path in new:
            return new[path] == data
        return store.find(tree, path) is None or store.read(tree, path) == data

    return next(filter(fits, (clean_path(f"{INPUTS}{stem}{wanted.suffix}") for stem in stems)))
