"""Checking that stored git objects are still what their ids say."""

from collections.abc import Iterable

from dulwich.errors import ObjectFormatException
from dulwich.objects import parse_tree

from projects.errors import Refusal
from projects.git.graph import links_of
from projects.models import EMPTY_TREE, Project
from projects.workspace import objects
from projects.workspace.objects import COMMIT, NAMES, TREE, Raw
from projects.workspace.store import SUBMODULE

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
                if kind not in NAMES or Raw.of(kind, data).sha != sha:
                    return f"git object {sha} was altered"
                self._sound.add(sha)
                try:
                    if kind == TREE:
                        entries = parse_tree(data, 20)
                        below |= {child.decode() for _, mode, child in entries if mode != SUBMODULE}
                    elif kind == COMMIT:
                        links = links_of(data)
                        below.add(links.tree)
                        parents.update(links.parents)
                except (Refusal, ObjectFormatException, ValueError):  # No such one is ever let in.
                    return f"git object {sha} was altered"
            if missing := level - self._sound:
                return f"git object {min(missing)} is missing"
            level = below | self._unlisted(parents - self._sound)
        return ""

    def _unlisted(self, commits: set[str]) -> set[str]:
        """A commit that is a revision is checked with its own event."""
        listed = self.project.revisions.filter(commit__in=commits)
        return commits.difference(listed.values_list("commit", flat=True))
