"""A tree as its declarations are read from it."""

import codecs
import json
import posixpath
import tomllib
from collections.abc import Callable
from typing import Any

from projects.workspace.store import FOLDER, LINK, File, Store


class Unreadable(Exception):
    """A declaration is damaged. The message names it."""


class Files:
    """It notes what was looked at, so that a later tree need not be parsed if that is the same."""

    def __init__(self, store: Store, tree: str) -> None:
        self._store, self._tree = store, tree
        self._files: dict[str, File | None] = {}
        self._folders: dict[str, list[str]] = {}

    def same_in(self, tree: str) -> bool:
        other = Files(self._store, tree)
        return all(other._find(path) == file for path, file in self._files.items()) and all(
            other.names(path) == names for path, names in self._folders.items()
        )

    def names(self, folder: str = "") -> list[str]:
        found = self._store.find(self._tree, folder) if folder else File(FOLDER, self._tree)
        entries = self._store.entries(found.sha) if found and found.mode == FOLDER else {}
        return self._folders.setdefault(folder, sorted(entries))

    def text(self, path: str) -> str | None:
        file = self._find(path)
        if file and file.mode == LINK:
            target = self._store.data(file).decode(errors="replace")
            file = self._find(beside(path, target))
        if file is None or file.mode == LINK:
            return None
        data = self._store.data(file)
        # PowerShell writes `pip freeze > requirements.txt` in UTF-16.
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return data.decode("utf-16" if wide else "utf-8-sig", "replace")

    def toml(self, path: str) -> dict[str, Any]:
        return self._parsed(path, tomllib.loads)

    def json(self, path: str) -> dict[str, Any]:
        return self._parsed(path, json.loads)

    def _parsed(self, path: str, parse: Callable[[str], object]) -> dict[str, Any]:
        try:
            return table(parse(text)) if (text := self.text(path)) else {}
        except (ValueError, RecursionError) as error:
            raise Unreadable(f"{path} cannot be read: {error}") from None

    def _find(self, path: str) -> File | None:
        found = self._store.find(self._tree, path)
        return self._files.setdefault(path, found if found and found.mode != FOLDER else None)


def beside(path: str, relative: str) -> str:
    """One that leaves the workspace names nothing in its tree."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table under these keys. Anything else in its place counts as an empty one."""
    for key in keys:
        value = table(value).get(key)
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
