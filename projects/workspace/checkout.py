"""A tree of files on disk, for commands to run in.

No method may be called while a command is running in the folder.
"""

import os
import stat
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from projects.errors import Refusal
from projects.models import EMPTY_TREE
from projects.workspace import disk
from projects.workspace.ignore import Ignored
from projects.workspace.paths import MAX_FILES, parents
from projects.workspace.store import LINK, PLAIN, Content, File, Store

Stamp = tuple[int, int, int, int, int]


class Checkout:
    def __init__(self, store: Store, folder: Path) -> None:
        self.store, self.folder = store, folder
        self.tree = EMPTY_TREE
        # Each file of the tree, with how it looked on disk when it was known to be right.
        self._stamps: dict[str, Stamp | None] = {}
        # What commands wrote. It has the tree's bytes, but any mode, times and hard links.
        self._captured: set[str] = set()

    def move_to(self, tree: str) -> None:
        """Write what differs in this tree. Ignored files, such as a build's, stay."""
        disk.make_folder(self.folder)
        self._write({path: new for path, (_, new) in self.store.changes(self.tree, tree).items()})
        self.tree = tree

    def reset_to(self, tree: str, overlay: Mapping[str, bytes]) -> None:
        """Hold exactly this tree, as a fresh checkout would, with `overlay` over its files."""
        if self.folder.exists():
            self._undo_commands()
        self.move_to(tree)
        modes = {path: self.store.find(tree, path) or File(PLAIN, "") for path in overlay}
        self._put((path, Content(data, modes[path].mode)) for path, data in overlay.items())
        self._stamps |= dict.fromkeys(overlay)

    def capture(self) -> list[str]:
        """Make what a command did part of `self.tree`. Returns why anything was left out."""
        ignored, tracked = Ignored(self._read_plain), self._folders()

        @cache
        def hidden(folder: str) -> bool:
            path = folder.removesuffix("/")
            return bool(path) and (
                hidden(path[: path.rfind("/") + 1]) or ignored(path, folder=True)
            )

        def counts(path: str) -> bool:
            folder = path[: path.rfind("/") + 1]
            return not (hidden(folder) or ignored(path, folder=False))

        found = {
            path: status
            for path, status in disk.walk(
                self.folder, lambda p: p in tracked or not hidden(p + "/")
            )
            if not stat.S_ISDIR(status.st_mode) and (path in self._stamps or counts(path))
        }
        if len(found) > MAX_FILES:
            self.reset_to(self.tree, {})
            return [f"The command's changes were undone: they made over {MAX_FILES:,} files."]
        edits: dict[str, Content | None] = dict.fromkeys(self._stamps.keys() - found.keys())
        notes = []
        for path, status in found.items():
            if self._stamps.get(path) != _stamp(status):
                try:
                    edits[path] = disk.read(self.folder, path, status)
                except Refusal as refusal:
                    notes.append(f"Not kept: {refusal}")
        self.tree = self.store.apply(self.tree, edits)
        for path, edit in edits.items():
            if edit:
                self._stamps[path] = _stamp(found[path])
                self._captured.add(path)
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

    def forget_reads(self, paths: Iterable[str]) -> None:
        self._rewrite(filter(self.was_read, paths))

    def _undo_commands(self) -> None:
        folders, intact = self._folders(), set()

        def enter(path: str) -> bool:
            if path in folders:
                disk.renew_folder(f"{self.folder}/{path}")
            return path in folders

        disk.renew_folder(str(self.folder))
        for path, status in disk.walk(self.folder, enter):
            if self._stamps.get(path) == _stamp(status) and path not in self._captured:
                intact.add(path)
            else:
                disk.remove(self.folder / path)
        self._captured.clear()
        self._rewrite(self._stamps.keys() - intact)

    def _read_plain(self, path: str) -> bytes:
        try:
            content = disk.read(self.folder, path, (self.folder / path).lstat())
        except (FileNotFoundError, Refusal):
            return b""
        return b"" if content.mode == LINK else content.data

    def _folders(self) -> set[str]:
        inner = {path[: path.rfind("/") + 1] for path in self._stamps}
        return {parent for path in inner for parent in parents(path)}

    def _rewrite(self, paths: Iterable[str]) -> None:
        self._write({path: self.store.find(self.tree, path) for path in paths})

    def _write(self, files: Mapping[str, File | None]) -> None:
        modes = {path: file.mode for path, file in files.items() if file}
        for path in files.keys() - modes.keys():
            self._delete(path)
        self._put((path, Content(data, modes[path])) for path, data in self.store.stream(files))

    def _put(self, contents: Iterable[tuple[str, Content]]) -> None:
        make_room = cache(self._make_room)
        for path, content in contents:
            make_room(path[: path.rfind("/") + 1])
            self._stamps[path] = _stamp(disk.write(f"{self.folder}/{path}", content))

    def _delete(self, path: str) -> None:
        self._make_room(path)
        disk.remove(self.folder / path)
        self._stamps.pop(path, None)
        for parent in reversed(parents(path)):
            try:
                (self.folder / parent).rmdir()
            except OSError:
                break

    def _make_room(self, path: str) -> None:
        """Leave real folders above this path."""
        for parent in parents(path):
            disk.make_folder(self.folder / parent)


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns
