"""What a tree from outside must meet before it becomes the head."""

from collections.abc import Mapping

from projects.errors import Refusal
from projects.models import EMPTY_TREE
from projects.workspace import objects
from projects.workspace.paths import check_link, clean_path
from projects.workspace.store import LINK, File, Store
from projects.workspace.totals import check_growth

_MOST_HOPS = 40  # As in Linux.
_LONGEST_TARGET = 4095


def check_tree(store: Store, tree: str, head: str = EMPTY_TREE) -> None:
    """What it shares with the tree `head` has been let in before, and is not read."""
    changes = store.changes(head, tree)
    check_growth(store, head, tree)
    for path, (_, new) in changes.items():
        if new:
            clean_path(path)
    if any(file and file.mode == LINK for change in changes.values() for file in change):
        _check_links(store, {p: file for p, file in store.files(tree).items() if file.mode == LINK})


def _check_links(store: Store, files: Mapping[str, File]) -> None:
    """All of them, since a change to one can change where another leads."""
    sizes = objects.describe(store.project_id, {file.sha for file in files.values()})
    for path, file in files.items():
        if not 0 < sizes[file.sha][1] <= _LONGEST_TARGET:
            raise Refusal(f"{path} is a link whose target is empty or too long.")
    links = {path: data.decode(errors="surrogateescape") for path, data in store.stream(files)}
    for path, target in links.items():
        check_link(path, target)
        if "\0" in target or _leaves(path, links):
            raise Refusal(f"{path} is a link that leaves the workspace.")


def _leaves(path: str, links: Mapping[str, str]) -> bool:
    """Links that each stay inside can lead out together: `a` to `.`, and `b` to `a/..`."""
    here: list[str] = []
    ahead, hops = path.split("/")[::-1], 0
    while ahead and hops < _MOST_HOPS:
        name = ahead.pop()
        if name == "..":
            if not here:
                return True
            here.pop()
        elif target := links.get("/".join([*here, name])):
            ahead += target.split("/")[::-1]
            hops += 1
        elif name not in ("", "."):
            here.append(name)
    return False
