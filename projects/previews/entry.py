"""Which page of a tree a preview opens."""

import posixpath
from collections.abc import Iterable

from projects.workspace.paths import parents
from projects.workspace.store import FOLDER, Store

INDEX = "index.html"
_PARTS = (".css", ".js", ".mjs", ".json", ".csv", ".svg")


def is_web_page(path: str) -> bool:
    return path.lower().endswith((".html", ".htm"))


def page_showing(store: Store, tree: str, changed: Iterable[str]) -> str:
    """The page on which these changes are most likely to be seen, if there is one."""
    paths = list(changed)
    folders = {f for path in paths if path.endswith(_PARTS) for f in ("", *parents(path))}
    for pages in (filter(is_web_page, paths), (posixpath.join(f, INDEX) for f in folders)):
        for path in sorted(pages, key=lambda p: (p.count("/"), not p.endswith(INDEX), p)):
            if (found := store.find(tree, path)) and found.mode != FOLDER:
                return path
    return ""
