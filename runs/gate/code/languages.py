"""Decides from a file's name or `#!` line how to read it."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

from runs.gate.code import opaque, python
from runs.gate.code.outline import Outline

# Each language goes by the name of its Pygments lexer.
_SUFFIXES = {
    "python": "py pyw",
    "javascript": "js mjs cjs jsx",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "html": "html htm xhtml vue svelte",
    "bash": "sh bash zsh ksh",
    "batch": "bat cmd",
    "c": "c h",
    "clojure": "clj cljs",
    "cpp": "cc cpp cxx hh hpp cu",
    "csharp": "cs",
    "cython": "pyx",
    "elixir": "ex exs",
    "erlang": "erl",
    "fortran": "f90",
    "fsharp": "fs",
    "haskell": "hs",
    "julia": "jl",
    "kotlin": "kt",
    "objective-c": "m mm",
    "ocaml": "ml",
    "perl": "pl pm",
    "powershell": "ps1",
    "ruby": "rb",
    "rust": "rs",
    "solidity": "sol",
    **{name: name for name in ("awk", "dart", "fish", "go", "groovy", "java", "lua", "nim")},
    **{name: name for name in ("php", "r", "scala", "swift", "tcl", "zig")},
}
_LANGUAGES = {f".{suffix}": name for name, group in _SUFFIXES.items() for suffix in group.split()}
_SHEBANG = re.compile(rb"#![ \t]*/\S*?(?:/env[ \t]+(?:-\S+[ \t]+)*|/)([a-z]+)[\d.]*(?:\s|$)")
_INTERPRETERS = {"node": "javascript", "python": "python", "sh": "bash"}

_DECLARATIONS = re.compile(
    r"setup\.py|noxfile\.py|(.+\.)?conf\.py|.+\.(config|conf|d)\.[cm]?[jt]s|\..+rc\.[cm]?js"
)
# These may be ordinary modules too, so their functions count.
_SETTINGS = re.compile(r"(^|/)(settings|config|wsgi|asgi)\.py$|(^|/)settings/\w+\.py$")


@lru_cache(maxsize=8)  # The reviewer's diff and each round of controls read the same files.
def outline(path: str, data: bytes) -> Outline:
    """The outline of any file; an empty one if the file is not code."""
    file = PurePosixPath(path)
    language = _LANGUAGES.get(file.suffix.lower()) or _interpreter(data)
    if language is None or _DECLARATIONS.fullmatch(file.name):
        return Outline()
    found = _take_apart(path, data, language)
    if found is None:
        return opaque.outline(data, language)
    return replace(found, statements=()) if _SETTINGS.search(path) else found


def _interpreter(data: bytes) -> str | None:
    match = _SHEBANG.match(data[:200])
    if match is None:
        return None
    name = match[1].decode()
    return _INTERPRETERS.get(name, name)


def _take_apart(path: str, data: bytes, language: str) -> Outline | None:
    if language == "python":
        return python.outline(path, data)
    if language not in ("html", "javascript", "typescript", "tsx") or path.endswith(".min.js"):
        return None
    # Imported here, so that only projects with scripts load tree-sitter.
    from runs.gate.code import javascript, page

    return page.outline(data) if language == "html" else javascript.outline(path, data, language)
