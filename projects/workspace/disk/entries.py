"""The entries of a folder where a command may have left anything. No link is ever followed."""

import os
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from projects.errors import Refusal
from projects.workspace.paths import check_link, check_size, clean_path
from projects.workspace.store import LINK, PLAIN, RUNNABLE, Content

# Longer than a tick of the kernel's clock, so that any later write gives a file another time.
_BACKDATE_NS = 50_000_000
# Folders below this depth are moved up to be removed, before their paths get too long to use.
_DEEPEST = 8
_FOLDER_MODE = 0o755
LONGEST = 1024  # No folder with so long a path is entered.


def walk(
    root: str, enter: Callable[[str], bool], start: str = ""
) -> Iterator[tuple[str, os.stat_result]]:
    """Everything on disk. A folder that `enter` turns down is yielded instead of its files."""
    pending = [start and f"{start}/"]
    while pending:
        prefix = pending.pop()
        _unlock(folder := f"{root}/{prefix}")
        descriptor = os.open(folder, os.O_DIRECTORY)  # Each stat then resolves only one name.
        try:
            for entry in list(os.scandir(descriptor)):
                path = prefix + entry.name
                if entry.is_dir(follow_symlinks=False) and len(path) < LONGEST and enter(path):
                    pending.append(path + "/")
                else:
                    yield path, entry.stat(follow_symlinks=False)
        finally:
            os.close(descriptor)


def read(root: Path, path: str, status: os.stat_result) -> Content:
    """Refuses what a workspace cannot hold."""
    if clean_path(path) != path:
        raise Refusal(f"{path!r} is not a portable file name.")
    target = root / path
    if stat.S_ISLNK(status.st_mode):
        check_link(path, str(target.readlink()))
        return Content(bytes(target.readlink()), LINK)
    if not stat.S_ISREG(status.st_mode):
        raise Refusal(f"{path} is not an ordinary file.")
    check_size(path, status.st_size)
    if not status.st_mode & stat.S_IRUSR:
        target.chmod(status.st_mode | stat.S_IRUSR)
    return Content(target.read_bytes(), RUNNABLE if status.st_mode & stat.S_IXUSR else PLAIN)


def write(target: str, content: Content) -> os.stat_result:
    """In place of whatever is there. The folders above it must be real ones."""
    try:
        return _create(target, content)
    except FileExistsError:
        remove(target)
        return _create(target, content)


def _create(target: str, content: Content) -> os.stat_result:
    if content.mode == LINK:
        Path(target).symlink_to(os.fsdecode(content.data))
        return os.lstat(target)
    descriptor = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        written = 0
        while written < len(content.data):
            written += os.write(descriptor, content.data[written:])
        os.fchmod(descriptor, stat.S_IMODE(content.mode))
        earlier = time.time_ns() - _BACKDATE_NS
        os.utime(descriptor, ns=(earlier, earlier))
        return os.fstat(descriptor)
    finally:
        os.close(descriptor)


def make_folder(folder: Path) -> None:
    if folder.is_symlink() or not folder.is_dir():
        folder.unlink(missing_ok=True)
        folder.mkdir()
        folder.chmod(_FOLDER_MODE)


def renew_folder(folder: str) -> None:
    """Take off what a command can put on a real folder itself: a mode, attributes and ACLs."""
    if stat.S_IMODE(os.lstat(folder).st_mode) != _FOLDER_MODE:
        Path(folder).chmod(_FOLDER_MODE)
    with suppress(OSError):  # Not every disk has attributes.
        for name in os.listxattr(folder):
            if not name.startswith("security."):
                os.removexattr(folder, name)


def remove(target: Path | str) -> None:
    """Delete a file, a link or a folder, even one that a command made read-only."""
    try:
        if stat.S_ISDIR(os.lstat(target).st_mode):
            _remove_folder(Path(target))
        else:
            os.unlink(target)  # noqa: PTH108 (a Path costs as much as the call)
    except FileNotFoundError:
        pass


def _remove_folder(target: Path) -> None:
    pending = [target]
    while pending:
        _unlock(folder := pending.pop())
        if len(folder.parts) > len(target.parts) + _DEEPEST:
            folder = folder.rename(target / uuid4().hex)
        pending += [Path(e.path) for e in os.scandir(folder) if e.is_dir(follow_symlinks=False)]
    shutil.rmtree(target)


def _unlock(folder: Path | str) -> None:
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        Path(folder).chmod(_FOLDER_MODE)
