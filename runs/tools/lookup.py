"""Finding the file that a role names, or telling it what is there instead."""

import difflib
from collections import deque

from projects.errors import Refusal
from projects.text import shorten
from projects.workspace.paths import parents
from projects.workspace.store import FOLDER, LINK, File
from runs.tools.base import Desk

NEAR_FILES, NEAR_FOLDERS = 500, 50


def existing(desk: Desk, raw: str) -> tuple[str, File]:
    path, file = desk.store.locate(desk.tree, raw)
    if file is None:
        near = difflib.get_close_matches(path, _neighbours(desk, path), n=3)
        similar = f" Similar: {', '.join(near)}." if near else ""
        raise Refusal(f"{path} does not exist.{similar}")
    if file.mode == FOLDER:
        names = shorten(", ".join(desk.store.entries(file.sha)), 2000)
        raise Refusal(f"{path} is a folder. It holds: {names}")
    return path, file


def _neighbours(desk: Desk, path: str) -> list[str]:
    """Some files to compare a wrong path with: first those under the part of it that is right."""
    folders = deque([("", desk.tree)])
    for parent in parents(path):
        if (found := desk.store.find(desk.tree, parent)) and found.mode == FOLDER:
            folders.appendleft((f"{parent}/", found.sha))
    files, seen = list[str](), set[str]()
    while folders and len(files) < NEAR_FILES and len(seen) < NEAR_FOLDERS:
        prefix, sha = folders.popleft()
        if prefix not in seen:
            seen.add(prefix)
            for name, entry in desk.store.entries(sha).items():
                if entry.mode == FOLDER:
                    folders.append((f"{prefix}{name}/", entry.sha))
                else:
                    files.append(prefix + name)
    return files[:NEAR_FILES]


def data_of(desk: Desk, path: str, file: File) -> bytes:
    data = desk.store.data(file)
    if file.mode == LINK:
        raise Refusal(f"{path} is a link to {data.decode(errors='replace')}, and is not followed.")
    return data
