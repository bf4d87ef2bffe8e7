"""A tree of files on disk, for commands to run in.

Commands can leave anything here, so no link is ever followed. No method may be called while
a command is running in the folder.
"""

import os
import shutil
import stat
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from uuid import uuid4

from projects.errors import Refusal
from projects.models import EMPTY_TREE
from projects.workspace.ignore import Ignored
from projects.workspace.paths import MAX_FILES, check_link, check_size, clean_path, parents
from projects.workspace.store import LINK, PLAIN, RUNNABLE, Content, File, Store

Stamp = tuple[int, int, int, int]
# Longer than a tick of the kernel's clock, so that any later write gives a file another time.
_BACKDATE_NS = 50_000_000
# Folders below this depth are moved up to be removed, before their paths get too long to use.
_DEEPEST = 8


class Checkout:
    def __init__(self, store: Store, folder: Path) -> None:
        self.store, self.folder = store, folder
        self.tree = EMPTY_TREE
        # Each file of the tree, with how it looked on disk when it was known to be right.
        self._stamps: dict[str, Stamp | None] = {}

    def move_to(self, tree: str) -> None:
        """Write what differs in this tree. Ignored files, such as a build's, stay."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._write({path: new for path, (_, new) in self.store.changes(self.tree, tree).items()})
        self.tree = tree

    def reset_to(self, tree: str, overlay: Mapping[str, bytes]) -> None:
        """Hold exactly this tree, as a fresh checkout would, with `overlay` over its files."""
        if self.folder.exists():
            folders, intact = self._folders(), set()
            for path, status in self._walk(folders.__contains__):
                if self._stamps.get(path) == _stamp(status):
                    intact.add(path)
                else:
                    remove(self.folder / path)
            self._write({p: self.store.find(self.tree, p) for p in self._stamps.keys() - intact})
        self.move_to(tree)
        for path, data in overlay.items():
            file = self.store.find(tree, path)
            self._put(path, Content(data, file.mode if file else PLAIN))
            self._stamps[path] = None

    def capture(self) -> list[str]:
        """Make what a command did part of `self.tree`. Returns why anything was left out."""
        ignored, tracked = Ignored(self._read_plain), self._folders()
        hidden: set[str] = set()

        def skip(path: str, *, folder: bool) -> bool:
            return path.rpartition("/")[0] in hidden or ignored(path, folder=folder)

        def enter(path: str) -> bool:
            if skip(path, folder=True):
                hidden.add(path)
            return path in tracked or path not in hidden

        found = {
            path: status
            for path, status in self._walk(enter)
            if not stat.S_ISDIR(status.st_mode)
            and (path in self._stamps or not skip(path, folder=False))
        }
        if len(found) > MAX_FILES:
            self.reset_to(self.tree, {})
            return [f"The command's changes were undone: they made over {MAX_FILES:,} files."]
        edits: dict[str, Content | None] = dict.fromkeys(self._stamps.keys() - found.keys())
        notes = []
        for path, status in found.items():
            if self._stamps.get(path) != _stamp(status):
                try:
                    edits[path] = self._content(path, status)
                except Refusal as refusal:
                    notes.append(f"Not kept: {refusal}")
        self.tree = self.store.apply(self.tree, edits)
        for path, edit in edits.items():
            if edit:
                self._stamps[path] = _stamp(found[path])
            else:
                del self._stamps[path]
        return notes

    def was_read(self, path: str) -> bool:
        """Whether a command has opened this file. Always False on a disk mounted `noatime`."""
        try:
            status = (self.folder / path).lstat()
        except OSError:
            return False
        return self._stamps.get(path) == _stamp(status) and status.st_atime_ns > status.st_mtime_ns

    def _content(self, path: str, status: os.stat_result) -> Content:
        if clean_path(path) != path:
            raise Refusal(f"{path!r} is not a portable file name.")
        target = self.folder / path
        if stat.S_ISLNK(status.st_mode):
            check_link(path, str(target.readlink()))
            return Content(bytes(target.readlink()), LINK)
        if not stat.S_ISREG(status.st_mode):
            raise Refusal(f"{path} is not an ordinary file.")
        check_size(path, status.st_size)
        if not status.st_mode & stat.S_IRUSR:
            target.chmod(status.st_mode | stat.S_IRUSR)
        return Content(target.read_bytes(), RUNNABLE if status.st_mode & stat.S_IXUSR else PLAIN)

    def _read_plain(self, path: str) -> bytes:
        try:
            content = self._content(path, (self.folder / path).lstat())
        except (FileNotFoundError, Refusal):
            return b""
        return b"" if content.mode == LINK else content.data

    def _folders(self) -> set[str]:
        inner = {path.rpartition("/")[0] + "/" for path in self._stamps if "/" in path}
        return {parent for path in inner for parent in parents(path)}

    def _walk(self, enter: Callable[[str], bool]) -> Iterator[tuple[str, os.stat_result]]:
        """Everything on disk. A folder that `enter` turns down is yielded instead of its files."""
        pending = [""]
        while pending:
            prefix = pending.pop()
            _unlock(self.folder / prefix)
            for entry in list(os.scandir(self.folder / prefix)):
                path = prefix + entry.name
                if entry.is_dir(follow_symlinks=False) and len(path) < 1024 and enter(path):
                    pending.append(path + "/")
                else:
                    yield path, entry.stat(follow_symlinks=False)

    def _write(self, files: Mapping[str, File | None]) -> None:
        modes = {path: file.mode for path, file in files.items() if file}
        for path in files.keys() - modes.keys():
            self._delete(path)
        for path, data in self.store.stream(files):
            self._put(path, Content(data, modes[path]))

    def _put(self, path: str, content: Content) -> None:
        target = self._clear(path)
        if content.mode == LINK:
            target.symlink_to(os.fsdecode(content.data))
        else:
            target.write_bytes(content.data)
            target.chmod(stat.S_IMODE(content.mode))
            earlier = time.time_ns() - _BACKDATE_NS
            os.utime(target, ns=(earlier, earlier))
        self._stamps[path] = _stamp(target.lstat())

    def _delete(self, path: str) -> None:
        self._clear(path)
        self._stamps.pop(path, None)
        for parent in reversed(parents(path)):
            try:
                (self.folder / parent).rmdir()
            except OSError:
                break

    def _clear(self, path: str) -> Path:
        """Leave nothing at this path, and real folders above it."""
        for parent in parents(path):
            folder = self.folder / parent
            if folder.is_symlink() or not folder.is_dir():
                folder.unlink(missing_ok=True)
                folder.mkdir()
        remove(self.folder / path)
        return self.folder / path


def remove(target: Path) -> None:
    """Delete a file, a link or a folder, even one that a command made read-only."""
    if target.is_symlink() or not target.is_dir():
        target.unlink(missing_ok=True)
        return
    pending = [target]
    while pending:
        _unlock(folder := pending.pop())
        if len(folder.parts) > len(target.parts) + _DEEPEST:
            folder = folder.rename(target / uuid4().hex)
        pending += [Path(e.path) for e in os.scandir(folder) if e.is_dir(follow_symlinks=False)]
    shutil.rmtree(target)


def _unlock(folder: Path) -> None:
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        folder.chmod(0o755)


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns
