"""Runs a case's checks, and holds the functions that they may use. It runs in the sandbox."""

import json
import re
import subprocess
import sys
import traceback
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

_PLAIN = str.maketrans("‘’“”‐‑–−", "''\"\"----", "*")


def read(path: str) -> str:
    assert Path(path).is_file(), f"there is no file {path}"
    return Path(path).read_text(encoding="utf-8-sig")


def data(path: str) -> Any:
    return json.loads(read(path))


def prose(path: str) -> str:
    """The text without what honest writers vary: typography, emphasis, wrapping and addresses."""
    text = unicodedata.normalize("NFKC", read(path)).translate(_PLAIN)
    return " ".join(re.sub(r"https?://[^\s)>\]]+", "", text).split())


def words(path: str) -> int:
    return sum(any(map(str.isalnum, word)) for word in prose(path).split())


def says(path: str, *patterns: str) -> None:
    for pattern in patterns:
        assert re.search(pattern, prose(path), re.IGNORECASE), f"{path} lacks /{pattern}/"


def never(path: str, *patterns: str) -> None:
    for pattern in patterns:
        found = re.search(pattern, prose(path), re.IGNORECASE)
        assert not found, f"{path} says {found[0]!r}"


def links(path: str) -> list[str]:
    """The last part of each address in the file, once each, in order."""
    found = re.findall(r"https?://[^\s)>\]#?\"']*[\w/]", read(path))
    return list(dict.fromkeys(address.rpartition("/")[2] for address in found))


def same(found: object, wanted: object) -> None:
    assert found == wanted, f"{found!r} is not {wanted!r}"


def raises(error: type[Exception], function: Callable[..., object], *arguments: object) -> None:
    try:
        function(*arguments)
    except error:
        return
    raise AssertionError(f"{arguments!r} raised no {error.__name__}")


def run(command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, shell=True, input=stdin, capture_output=True, text=True)


def _main() -> None:
    order = json.loads(Path(__file__).with_name("order.json").read_text())
    sys.path.append(str(Path.cwd()))
    offered = (read, data, prose, words, says, never, links, same, raises, run)
    for name, source in order["checks"].items():
        try:
            exec(source, {"re": re, **{function.__name__: function for function in offered}})
        except BaseException as error:
            cause = traceback.format_exception_only(error)[-1].removeprefix("AssertionError: ")
            sys.exit(f"\n{name}: {' '.join(cause.split())[:300]}")
    print(order["passed"])


if __name__ == "__main__":
    _main()
