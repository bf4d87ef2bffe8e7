"""Which paths, links and files a workspace may hold."""

import posixpath
import re

from projects.errors import Refusal, TooLarge

MAX_FILE_BYTES = 25 * 1024 * 1024
MAX_FILES = 50_000
MAX_PROJECT_BYTES = 1024 * 1024 * 1024
_SEPARATORS = str.maketrans("\\／＼", "///")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


def clean_path(raw: str) -> str:
    """The path as the workspace spells it, or a refusal."""
    path = raw.strip().translate(_SEPARATORS).removeprefix("/workspace/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if path.startswith("/") or re.match(r"[A-Za-z]:/", path) or ".." in parts:
        raise Refusal(f"{raw!r} is outside the workspace. Use a relative path, without '..'.")
    if re.search("[\udc80-\udcff]", path):
        raise Refusal(f"The name {raw!r} is not UTF-8. Rename the file.")
    if not parts or _UNPRINTABLE.search(path):
        raise Refusal(f"{raw!r} is not a file name.")
    if any(part.lower().rstrip(". ") in (".git", "git~1") for part in parts):
        raise Refusal(f"{raw!r} is under .git, which is reserved.")
    if len(path.encode()) > 1024 or any(len(part.encode()) > 255 for part in parts):
        raise Refusal("The path is too long: the limits are 255 bytes a name and 1,024 in all.")
    return "/".join(parts)


def check_size(path: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TooLarge(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB, the limit for a file.")


def check_totals(files: int, size: int = 0) -> None:
    if files > MAX_FILES:
        raise TooLarge(f"There are more than {MAX_FILES:,} files, the limit for a project.")
    if size > MAX_PROJECT_BYTES:
        limit = MAX_PROJECT_BYTES >> 30
        raise TooLarge(f"The files come to more than {limit} GB, the limit for a project.")


def check_link(path: str, target: str) -> None:
    resolved = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    if resolved.split("/")[0] in ("", ".."):
        raise Refusal(f"{path} is a link that leaves the workspace.")


def parents(path: str) -> list[str]:
    """'a/b/c' has the parents 'a' and 'a/b'."""
    return [path[:index] for index, letter in enumerate(path) if letter == "/"]
