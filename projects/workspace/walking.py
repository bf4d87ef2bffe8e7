"""A tree's files in order of path, at the cost of those that are taken."""

from collections.abc import Iterator

from projects.workspace.store import FOLDER, File, Store

_AHEAD = 32  # Folders that one query reads.


def files_after(store: Store, tree: str, last: str, prefix: str = "") -> Iterator[tuple[str, File]]:
    """Those whose path comes after `last`."""
    # With its slash, a folder sorts where the paths inside it do.
    entries = sorted(
        (f"{prefix}{name}/" if entry.mode == FOLDER else prefix + name, entry)
        for name, entry in store.entries(tree).items()
    )
    wanted = [
        (path, entry)
        for path, entry in entries
        if path > last or (entry.mode == FOLDER and last.startswith(path))
    ]
    folders, opened = [entry.sha for _, entry in wanted if entry.mode == FOLDER], 0
    for path, entry in wanted:
        if entry.mode != FOLDER:
            yield path, entry
            continue
        if opened % _AHEAD == 0:
            store.read_trees(folders[opened : opened + _AHEAD])
        opened += 1
        yield from files_after(store, entry.sha, last, path)
