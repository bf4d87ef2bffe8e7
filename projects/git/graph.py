"""A project's commits, and what lies between two points of its history."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from dulwich.objects import parse_tree

from projects.errors import Refusal
from projects.models import EMPTY_TREE
from projects.workspace import objects
from projects.workspace.store import FOLDER, SUBMODULE

_LINKS = re.compile(rb"tree ([0-9a-f]{40})\n((?:parent [0-9a-f]{40}\n){0,80})author ")


class Links(NamedTuple):
    tree: str
    parents: list[str]


def links_of(commit: bytes) -> Links:
    if not (found := _LINKS.match(commit)):
        raise Refusal("A commit is damaged. `git fsck` names it.")
    return Links(found[1].decode(), found[2].decode().split()[1::2])


class Graph:
    """Every stored commit, read in one query. A stored commit has all that it refers to."""

    def __init__(self, project_id: int) -> None:
        self.project_id = project_id
        rows = objects.query(
            "SELECT sha, substring(data FOR 4000) FROM projects_gitobject "
            "WHERE project_id = %s AND kind = %s",
            project_id,
            objects.COMMIT,
        )
        self.commits = {sha: links_of(start) for sha, start in rows}

    def reach(self, tips: Iterable[str], ends: Collection[str] = ()) -> set[str]:
        """Those of the tips that are known, and their ancestors, but not the parents of `ends`."""
        pending = [tip for tip in tips if tip in self.commits]
        found = set()
        while pending:
            if (sha := pending.pop()) not in found:
                found.add(sha)
                if sha not in ends:
                    pending += self.commits[sha].parents
        return found

    def at_depth(self, tips: Iterable[str], depth: int) -> set[str]:
        """Where a history of this many commits is cut off."""
        level, seen = set(tips), set(tips)
        while level and (depth := depth - 1) > 0:
            level = {parent for sha in level for parent in self.commits[sha].parents} - seen
            seen |= level
        return {sha for sha in level if self.commits[sha].parents}

    def since(self, old: str, new: str) -> list[str]:
        """What `new` adds to `old`, with each commit after its parents."""
        seen, ordered, pending = self.reach([old]), [], [(new, False)]
        while pending:
            sha, finished = pending.pop()
            if finished:
                ordered.append(sha)
            elif sha not in seen:
                seen.add(sha)
                pending += [(sha, True), *((p, False) for p in self.commits[sha].parents[::-1])]
        return ordered

    def merge_base(self, ours: str, theirs: str) -> str | None:
        """A common ancestor that no other one descends from."""
        common = self.reach([ours]) & self.reach([theirs])
        older = {parent for sha in common for parent in self.commits[sha].parents}
        return min(common - older, default=None)

    def to_send(self, commits: set[str], held: set[str]) -> list[str]:
        """These commits and their files, less what the `held` commits beside them have."""
        beside = held & {parent for sha in commits for parent in self.commits[sha].parents}
        trees, had = ({self.commits[sha].tree for sha in side} for side in (commits, beside))
        return [*commits, *contents(self.project_id, trees, had)]


def contents(project_id: int, trees: set[str], had: Collection[str] = ()) -> set[str]:
    """These trees and all that is in them, less what is seen to be in the trees `had`.

    Of those, only the folders that have changed are opened. So the cost follows the change, and a
    file that was copied out of another folder counts as new.
    """
    found, known = set(trees), set(had)
    news, olds = dict.fromkeys(trees, b""), dict.fromkeys(had, b"")
    while news := {sha: path for sha, path in news.items() if sha not in known}:
        changed = set(news.values())
        olds = _open(project_id, {s: path for s, path in olds.items() if path in changed}, known)
        news = _open(project_id, news, found)
    return found - known


def _open(project_id: int, paths: dict[str, bytes], seen: set[str]) -> dict[str, bytes]:
    """Add these trees' entries to `seen`. Returns the paths of the folders that are new to it."""
    folders = {}
    for tree in objects.read(project_id, paths.keys() - {EMPTY_TREE}):
        for name, mode, entry in parse_tree(tree.data, 20):
            if mode != SUBMODULE and (sha := entry.decode()) not in seen:
                seen.add(sha)
                if mode == FOLDER:
                    folders[sha] = paths[tree.sha] + b"/" + name
    return folders
