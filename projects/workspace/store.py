"""Reading and writing trees of files. The cost follows what changed, not what exists."""

import os
import stat
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from django.db import transaction
from dulwich.objects import Blob, ObjectID, ShaFile, Tree, parse_tree

from projects.errors import Refusal
from projects.models import EMPTY_TREE
from projects.workspace import objects
from projects.workspace.objects import Raw
from projects.workspace.paths import check_totals, clean_path, parents

PLAIN, RUNNABLE, LINK, FOLDER = 0o100644, 0o100755, stat.S_IFLNK, stat.S_IFDIR
SUBMODULE = 0o160000
_KEPT_BYTES, _KEPT_OBJECTS = 128_000, 200


class File(NamedTuple):
    mode: int
    sha: str


class Content(NamedTuple):
    data: bytes
    mode: int = PLAIN


class Change(NamedTuple):
    old: File | None
    new: File | None


Edits = Mapping[str, Content | File | None]


class Store:
    """One project's objects. An instance remembers the trees that it has read, and a few files.

    A submodule names a commit of another repository, so there is nothing to read. Unless they are
    asked for, submodules are not shown, and are carried unchanged into each new tree.
    """

    def __init__(self, project_id: int, *, submodules: bool = False) -> None:
        self.project_id, self._shows_submodules = project_id, submodules
        self._hidden: dict[str, dict[str, File]] = {}
        self._trees: dict[str, dict[str, File]] = {EMPTY_TREE: {}}
        self._recent: dict[str, bytes] = {}  # Replaced and never changed, as threads share it.

    def load(self, shas: Iterable[str]) -> dict[str, bytes]:
        wanted, recent = set(shas), self._recent
        if wanted <= recent.keys():
            return {sha: recent[sha] for sha in wanted}
        return self._keep(objects.load(self.project_id, wanted).values())

    def save(self, items: Iterable[ShaFile]) -> None:
        # In a fixed order, so that two writers of the same objects cannot deadlock.
        rows = sorted(Raw(item.id.decode(), item.type_num, item.as_raw_string()) for item in items)
        with transaction.atomic(savepoint=False):
            objects.write(self.project_id, rows)
        self._keep(rows)

    def size(self, files: Iterable[File | None]) -> int:
        """Their bytes in all, without reading them."""
        shas = [file.sha for file in files if file]
        if set(shas) <= (recent := self._recent).keys():
            return sum(len(recent[sha]) for sha in shas)
        found = objects.describe(self.project_id, set(shas))
        return sum(found[sha][1] for sha in shas)

    def entries(self, tree: str) -> dict[str, File]:
        """What one folder holds, by name."""
        self.read_trees([tree])
        return self._trees[tree]

    def find(self, tree: str, path: str) -> File | None:
        """The file, link or folder at this path. Links are not followed."""
        found: File | None = File(FOLDER, tree)
        for name in path.split("/"):
            if found is None or found.mode != FOLDER:
                return None
            found = self.entries(found.sha).get(name)
        return found

    def locate(self, tree: str, raw: str) -> tuple[str, File | None]:
        """Find a path as a model spells it. The literal spelling wins where both exist."""
        cleaned, folded = clean_path(raw), clean_path(unicodedata.normalize("NFKC", raw))
        for path in (raw, cleaned, folded, folded.removeprefix("workspace/")):
            if found := self.find(tree, path):
                return path, found
        return cleaned, None

    def data(self, file: File) -> bytes:
        return self.load([file.sha])[file.sha]

    def read(self, tree: str, path: str) -> bytes | None:
        found = self.find(tree, path)
        return self.data(found) if found and found.mode != FOLDER else None

    def batches(self, files: Mapping[str, File | None]) -> Iterator[list[tuple[str, bytes]]]:
        """Each path with its bytes, in order, a few megabytes at a time."""
        wanted = deque((path, file.sha) for path, file in files.items() if file)
        recent = self._recent
        if 0 < len(wanted) <= _KEPT_OBJECTS and all(sha in recent for _, sha in wanted):
            yield [(path, recent[sha]) for path, sha in wanted]
            return
        for batch in objects.read_batches(self.project_id, [sha for _, sha in wanted]):
            data = self._keep(batch)
            yield [(path, data[sha]) for path, sha in (wanted.popleft() for _ in batch)]
        if wanted:
            raise KeyError(wanted[0][1])

    def stream(self, files: Mapping[str, File | None]) -> Iterator[tuple[str, bytes]]:
        return chain.from_iterable(self.batches(files))

    def versions(self, changes: Mapping[str, Change]) -> tuple[dict[str, bytes], dict[str, bytes]]:
        """The bytes of the changed files, before and after."""
        olds = self.stream({path: change.old for path, change in changes.items()})
        news = self.stream({path: change.new for path, change in changes.items()})
        return dict(olds), dict(news)

    def files(self, tree: str) -> dict[str, File]:
        return {path: new for path, (_, new) in self.changes(EMPTY_TREE, tree).items() if new}

    def changes(self, before: str, after: str) -> dict[str, Change]:
        """The files that differ, in order of path. It takes one query for each level."""
        changes = {}
        level = [("", before, after)] if before != after else []
        while level:
            self.read_trees(sha for _, *pair in level for sha in pair)
            deeper = []
            for prefix, old_tree, new_tree in level:
                olds, news = self._trees[old_tree], self._trees[new_tree]
                for name in {name for name, _ in olds.items() ^ news.items()}:
                    old, old_folder = _split(olds.get(name))
                    new, new_folder = _split(news.get(name))
                    if old != new:
                        changes[prefix + name] = Change(old, new)
                    if old_folder != new_folder:
                        deeper.append((f"{prefix}{name}/", old_folder, new_folder))
                # A few trees that each name the next many times can stand for billions of files.
                check_totals((len(changes) + len(deeper)) // 4)
            level = deeper
        return dict(sorted(changes.items()))

    def check_room(self, tree: str, path: str) -> None:
        """Refuse a path where a new file would destroy a folder, or lie under a file or link."""
        if (found := self.find(tree, path)) and found.mode == FOLDER:
            raise Refusal(f"{path} is a folder.")
        for parent in parents(path):
            if (found := self.find(tree, parent)) and found.mode != FOLDER:
                raise Refusal(f"{parent} is not a folder, so it cannot hold {path}.")
        for name in path.split("/") if self._hidden else ():
            if name in self._hidden.get(tree, ()):
                raise Refusal(f"{name} is a submodule: its files belong to another repository.")
            tree = _split(self.entries(tree).get(name))[1]

    def apply(self, tree: str, edits: Edits) -> str:
        """Store the tree that results from these edits. None deletes a file."""
        if not edits:
            return tree
        created: list[ShaFile] = []
        files: dict[str, File | None] = {}
        for path, edit in edits.items():
            if isinstance(edit, Content):
                created.append(Blob.from_string(edit.data))
                files[path] = File(edit.mode, created[-1].id.decode())
            else:
                files[path] = edit
        result = self._rebuild(tree, files, created)
        self.save(created)
        return result

    def _rebuild(self, tree: str, edits: dict[str, File | None], created: list[ShaFile]) -> str:
        entries = self.entries(tree) | self._hidden.get(tree, {})
        direct, nested = {}, defaultdict[str, dict[str, File | None]](dict)
        for path, file in edits.items():
            name, _, rest = path.partition("/")
            if rest:
                nested[name][rest] = file
            else:
                direct[name] = file
        for name, inner in nested.items():
            folder = self._rebuild(_split(entries.get(name))[1], inner, created)
            if folder != EMPTY_TREE:
                direct[name] = File(FOLDER, folder)
            else:
                direct.setdefault(name, _split(entries.get(name))[0])
        result = Tree()
        kept = {name: file for name, file in (entries | direct).items() if file}
        for name, entry in kept.items():
            result.add(os.fsencode(name), entry.mode, ObjectID(entry.sha.encode()))
        created.append(result)
        self._remember(result.id.decode(), kept)
        return result.id.decode()

    def _keep(self, rows: Iterable[Raw]) -> dict[str, bytes]:
        """A run reads the files that it has changed again for each review, check and control."""
        found = {raw.sha: raw.data for raw in rows}
        for kept in (self._recent | found, found):
            if len(kept) <= _KEPT_OBJECTS and sum(map(len, kept.values())) <= _KEPT_BYTES:
                self._recent = kept
                break
        return found

    def read_trees(self, trees: Iterable[str]) -> None:
        """In one query, for a caller that is about to open them all."""
        missing = [sha for sha in trees if sha not in self._trees]
        for tree, data in self.load(missing).items() if missing else ():
            entries = parse_tree(data, 20)
            self._remember(tree, {os.fsdecode(n): File(m, sha.decode()) for n, m, sha in entries})

    def _remember(self, tree: str, entries: dict[str, File]) -> None:
        names = [name for name, entry in entries.items() if entry.mode == SUBMODULE]
        if names and not self._shows_submodules:
            self._hidden[tree] = {name: entries.pop(name) for name in names}
        self._trees[tree] = entries


def _split(entry: File | None) -> tuple[File | None, str]:
    """An entry as a file and as a folder. It is at most one of them."""
    return (None, entry.sha) if entry and entry.mode == FOLDER else (entry, EMPTY_TREE)


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000]
