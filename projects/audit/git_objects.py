"""Checking that stored git objects are still what their ids say."""

import hashlib
from collections.abc import Iterable, Iterator

from dulwich.objects import S_IFGITLINK, Commit, Tree, object_class, parse_tree

from projects.models import EMPTY_TREE, Project
from projects.workspace import objects

_REMEMBERED = 200_000


class Objects:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._sound: set[str] = set()

    def fault(self, roots: Iterable[str]) -> str:
        """What is wrong with these objects or with any that they lead to, if anything."""
        if len(self._sound) > _REMEMBERED:
            self._sound.clear()
        if fault := self._descend(set(roots)):
            self._sound.clear()  # It holds trees of which not every part was reached.
        return fault

    def _descend(self, level: set[str]) -> str:
        while level := level - self._sound - {EMPTY_TREE}:
            below: set[str] = set()
            parents: set[str] = set()
            for sha, kind, data in objects.read(self.project.pk, level):
                if _id_of(kind, data) != sha:
                    return f"git object {sha} was altered"
                self._sound.add(sha)
                if kind == Tree.type_num:
                    entries = parse_tree(data, 20)
                    below |= {child.decode() for _, mode, child in entries if mode != S_IFGITLINK}
                elif kind == Commit.type_num:
                    below.update(_header(data, b"tree "))
                    parents.update(_header(data, b"parent "))
            if missing := level - self._sound:
                return f"git object {min(missing)} is missing"
            level = below | self._unlisted(parents - self._sound)
        return ""

    def _unlisted(self, commits: set[str]) -> set[str]:
        """A commit that is a revision is checked with its own event."""
        listed = self.project.revisions.filter(commit__in=commits)
        return commits.difference(listed.values_list("commit", flat=True))


def _id_of(kind: int, data: bytes) -> str:
    known = object_class(kind)
    hashed = hashlib.sha1(b"%s %d\0" % (known.type_name if known else b"", len(data)))
    hashed.update(data)
    return hashed.hexdigest()


def _header(commit: bytes, name: bytes) -> Iterator[str]:
    lines = commit.partition(b"\n\n")[0].split(b"\n")
    return (line.removeprefix(name).decode() for line in lines if line.startswith(name))
