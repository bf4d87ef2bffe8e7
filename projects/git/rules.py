"""What a tree from outside must meet before it becomes the head."""

from collections.abc import Mapping

from projects.errors import Refusal
from projects.git import objects
from projects.workspace.paths import check_link, check_totals, clean_path
from projects.workspace.store import LINK, Store

_MOST_HOPS = 40  # As in Linux.
_LONGEST_TARGET = 4095


def check_tree(store: Store, tree: str) -> None:
    files = store.files(tree)
    sizes = objects.describe(store.project_id, {file.sha for file in files.values()})
    check_totals(len(files), sum(sizes[file.sha][1] for file in files.values()))
    for path, file in files.items():
        clean_path(path)
        if file.mode == LINK and not 0 < sizes[file.sha][1] <= _LONGEST_TARGET:
            raise Refusal(f"{path} is a link whose target is empty or too long.")
    found = store.stream({path: file for path, file in files.items() if file.mode == LINK})
    links = {path: data.decode(errors="surrogateescape") for path, data in found}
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
