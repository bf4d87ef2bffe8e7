"""Writing a project's files into a person's folder.

A file there is replaced or removed only if it holds exactly what some revision of the project held
at that path. So nothing is lost, and the folder needs no record of earlier exports.
"""

import os
import secrets
import stat
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from dulwich.objects import Blob

from projects.errors import Refusal
from projects.models import Project
from projects.workspace.paths import MAX_FILE_BYTES, parents
from projects.workspace.store import LINK, PLAIN, RUNNABLE, File, Store

_FOREIGN = File(0, "")  # Something that no revision can have held.


def usable_folder(name: str) -> Path:
    """Refuse a folder that cannot be written to. This creates nothing."""
    if not name:
        raise Refusal("--out needs the name of a folder.")
    folder = Path(name).absolute()
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    try:
        with suppress(FileNotFoundError):
            folder.stat()  # It notices a name that is too long.
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise Refusal(f"--out cannot write to {folder}: {error.strerror}.") from None
    return folder


def export(project: Project, tree: str, folder: Path) -> dict[str, str]:
    """Make the folder hold this tree. Returns the paths that it left alone, each with why."""
    store = Store(project.pk)
    wanted, known = store.files(tree), _versions(project, store)
    left = {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"--out cannot write to {folder}: {error.strerror}.") from None
    for path in known.keys() - wanted.keys():
        with suppress(OSError):
            if (found := _look(folder, path)) and found.sha in known[path]:
                _remove(folder, path)
    for path, data in store.stream(wanted):
        try:
            found = _look(folder, path)
            if found and found.sha not in known[path]:
                left[path] = "something is in its way" if found is _FOREIGN else "yours differs"
            elif found != wanted[path]:
                _write(folder / path, data, wanted[path].mode)
        except OSError as error:
            left[path] = str(error.strerror)
    return left


def _versions(project: Project, store: Store) -> defaultdict[str, set[str]]:
    """Every content that each path has had."""
    versions = defaultdict[str, set[str]](set)
    for before, after in project.revisions.values_list("previous_tree", "tree"):
        for path, change in store.changes(before, after).items():
            if change.new:
                versions[path].add(change.new.sha)
    return versions


def _look(folder: Path, path: str) -> File | None:
    """What is at this path, as git would name it. No link is followed."""
    target = folder / path
    try:
        if not all(stat.S_ISDIR((folder / above).lstat().st_mode) for above in parents(path)):
            return _FOREIGN
        status = target.lstat()
    except FileNotFoundError:
        return None
    if stat.S_ISLNK(status.st_mode):
        mode, data = LINK, bytes(target.readlink())
    elif stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES:
        mode, data = RUNNABLE if status.st_mode & stat.S_IXUSR else PLAIN, target.read_bytes()
    else:
        return _FOREIGN
    return File(mode, Blob.from_string(data).id.decode())


def _remove(folder: Path, path: str) -> None:
    (folder / path).unlink()
    for above in reversed(parents(path)):
        (folder / above).rmdir()  # It fails at the first folder that still holds something.


def _write(target: Path, data: bytes, mode: int) -> None:
    """By renaming, which leaves no half file and does not write through a link of either kind."""
    target.parent.mkdir(parents=True, exist_ok=True)
    new = target.with_name(f".agency-{secrets.token_hex(8)}")
    try:
        if mode == LINK:
            new.symlink_to(os.fsdecode(data))
        else:
            allowed = 0o777 if mode == RUNNABLE else 0o666
            if target.is_file() and not target.is_symlink():
                allowed &= target.stat().st_mode | 0o111  # What was made private stays so.
            with os.fdopen(
                os.open(new, os.O_WRONLY | os.O_CREAT | os.O_EXCL, allowed), "wb"
            ) as file:
                file.write(data)
        new.replace(target)
    finally:
        new.unlink(missing_ok=True)
