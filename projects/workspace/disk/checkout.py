"""A tree of files on disk, for commands to run in.

No method may be called while a command is running in the folder, but for the meter's `free`.
"""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from projects.errors import Refusal
from projects.models import EMPTY_TREE
from projects.workspace.disk import entries
from projects.workspace.disk.footprint import BLOCK, Meter
from projects.workspace.disk.ignore import Ignored
from projects.workspace.disk.survey import Stamp, Survey, room_for, stamp, survey
from projects.workspace.paths import MAX_FILES, MAX_PROJECT_BYTES, parents
from projects.workspace.store import FOLDER, LINK, PLAIN, Content, File, Store


class Checkout:
    def __init__(self, store: Store, folder: Path) -> None:
        self.store, self.folder = store, folder
        self.tree = EMPTY_TREE
        # Each file of the tree, with how it looked on disk when it was known to be right.
        self._stamps: dict[str, Stamp | None] = {}
        # What commands wrote. It has the tree's bytes, but any mode, times and hard links.
        self._captured: set[str] = set()
        # Taken as a command ended, and good until anything writes in the folder.
        self._surveyed: Survey | None = None

    def move_to(self, tree: str) -> None:
        """Write what differs in this tree. Ignored files, such as a build's, stay."""
        entries.make_folder(self.folder)
        self._write({path: new for path, (_, new) in self.store.changes(self.tree, tree).items()})
        self.tree = tree

    def reset_to(self, tree: str, overlay: Mapping[str, bytes]) -> None:
        """Hold exactly this tree, as a fresh checkout would, with `overlay` over its files."""
        if not self._surveyed:
            entries.make_folder(self.folder)
        files = {path: self._find(tree, path) for path in self._clear_up()}
        files |= {path: new for path, (_, new) in self.store.changes(self.tree, tree).items()}
        self._write({path: file for path, file in files.items() if path not in overlay})
        self.tree = tree
        modes = {path: self._find(tree, path) or File(PLAIN, "") for path in overlay}
        self._put((path, Content(data, modes[path].mode)) for path, data in overlay.items())
        self._stamps |= dict.fromkeys(overlay)

    def meter(self) -> Meter:
        """For a command that is about to start. Its last look also serves the next capture."""
        self._surveyed = None

        def free() -> int:
            # Never what is ignored, nor more than a project may hold, or commands could pile it up.
            room = room_for(self._stamps) + len(self._folders()) * BLOCK
            return min(room, MAX_PROJECT_BYTES + MAX_FILES * BLOCK)

        def afterwards() -> Iterator[int]:
            self._surveyed = self._survey()
            return self._surveyed.sizes()

        return Meter(free, afterwards)

    def is_untouched(self) -> bool:
        """Whether the last command is known to have left nothing to capture."""
        return bool(self._surveyed and not self._surveyed.odd and not self._surveyed.spoilt)

    def capture(self) -> list[str]:
        """Make what a command did part of `self.tree`. Returns why anything was left out."""
        surveyed = self._survey()
        found = dict(self._worth_keeping(surveyed.odd))
        if len(self._stamps) - len(surveyed.spoilt) + len(found) > MAX_FILES:
            self.reset_to(self.tree, {})
            return [f"The command's changes were undone: they made over {MAX_FILES:,} files."]
        edits: dict[str, Content | None] = dict.fromkeys(surveyed.spoilt - found.keys())
        notes = []
        for path, status in found.items():
            try:
                edits[path] = entries.read(self.folder, path, status)
            except Refusal as refusal:
                notes.append(f"Not kept: {refusal}")
        self.tree = self.store.apply(self.tree, edits)
        for path, edit in edits.items():
            if edit:
                self._stamps[path] = stamp(found[path])
                self._captured.add(path)
            else:
                del self._stamps[path]
                self._captured.discard(path)
        return notes

    def was_read(self, path: str) -> bool:
        """Whether a command has opened this file. Always False on a disk mounted `noatime`."""
        try:
            status = (self.folder / path).lstat()
        except OSError:
            return False
        return self._stamps.get(path) == stamp(status) and status.st_atime_ns > status.st_mtime_ns

    def forget_reads(self, paths: Iterable[str]) -> None:
        self._write({path: self._find(self.tree, path) for path in filter(self.was_read, paths)})

    def _survey(self) -> Survey:
        surveyed, self._surveyed = self._surveyed, None
        return surveyed or survey(str(self.folder), self._stamps, self._folders())

    def _worth_keeping(
        self, odd: Mapping[str, os.stat_result]
    ) -> Iterator[tuple[str, os.stat_result]]:
        ignored = Ignored(self._read_plain)

        @cache
        def hidden(folder: str) -> bool:
            path = folder.removesuffix("/")
            return bool(path) and (
                hidden(path[: path.rfind("/") + 1]) or ignored(path, folder=True)
            )

        def enter(path: str) -> bool:
            return len(path) < entries.LONGEST and not hidden(path + "/")

        def counts(path: str) -> bool:
            folder = path[: path.rfind("/") + 1]
            return path in self._stamps or not (hidden(folder) or ignored(path, folder=False))

        for top, look in odd.items():
            opens = stat.S_ISDIR(look.st_mode) and enter(top)
            for path, status in (
                entries.walk(str(self.folder), enter, top) if opens else [(top, look)]
            ):
                if not stat.S_ISDIR(status.st_mode) and counts(path):
                    yield path, status

    def _clear_up(self) -> set[str]:
        """Take away what commands left. Returns the files that must be written again."""
        surveyed = self._survey()
        for folder in ("", *surveyed.entered):
            entries.renew_folder(f"{self.folder}/{folder}")
        for path in surveyed.odd:
            entries.remove(f"{self.folder}/{path}")
        captured, self._captured = self._captured, set()
        return surveyed.spoilt | captured

    def _find(self, tree: str, path: str) -> File | None:
        found = self.store.find(tree, path)
        return found if found and found.mode != FOLDER else None

    def _read_plain(self, path: str) -> bytes:
        try:
            content = entries.read(self.folder, path, (self.folder / path).lstat())
        except (FileNotFoundError, Refusal):
            return b""
        return b"" if content.mode == LINK else content.data

    def _folders(self) -> set[str]:
        inner = {path[: path.rfind("/") + 1] for path in self._stamps}
        return {parent for path in inner for parent in parents(path)}

    def _write(self, files: Mapping[str, File | None]) -> None:
        self._surveyed = None
        modes = {path: file.mode for path, file in files.items() if file}
        for path in files.keys() - modes.keys():
            self._delete(path)
        self._put((path, Content(data, modes[path])) for path, data in self.store.stream(files))

    def _put(self, contents: Iterable[tuple[str, Content]]) -> None:
        made = {""}
        for path, content in contents:
            if (folder := path[: path.rfind("/") + 1]) not in made:
                made.add(folder)
                self._make_room(folder)
            self._stamps[path] = stamp(entries.write(f"{self.folder}/{path}", content))

    def _delete(self, path: str) -> None:
        self._make_room(path)
        entries.remove(self.folder / path)
        self._stamps.pop(path, None)
        self._captured.discard(path)
        for parent in reversed(parents(path)):
            try:
                (self.folder / parent).rmdir()
            except OSError:
                break

    def _make_room(self, path: str) -> None:
        """Leave real folders above this path."""
        for parent in parents(path):
            entries.make_folder(self.folder / parent)
