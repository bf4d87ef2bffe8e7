"""The data folder, and the secret key that is kept in it."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from weakref import WeakSet


class StartupError(Exception):
    """A message for the person, which the command line prints without a traceback."""


def home() -> Path:
    """The data folder, created if it is new."""
    data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    folder = Path(os.environ.get("AGENCY_HOME") or Path(data, "agency")).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StartupError(
            f"Cannot create the data folder {folder}: {error.strerror}. "
            "Set AGENCY_HOME to a folder that you can write to."
        ) from error
    return folder


def open_private(path: Path) -> int:
    """A descriptor that appends to a file which, if it is new, only its owner can read."""
    try:
        return os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
    except OSError as error:
        raise StartupError(
            f"Cannot write to {path}: {error.strerror}. "
            "Run Agency as the user who owns that folder, or set AGENCY_HOME to another."
        ) from error


@contextmanager
def locked(path: Path, mode: int = fcntl.LOCK_EX) -> Iterator[int]:
    """Hold a lock among processes. The kernel frees it if this one is killed."""
    with os.fdopen(open_private(path)) as file:
        _lock_files.add(file)
        fcntl.flock(file, mode)
        yield file.fileno()


def _drop_locks() -> None:
    """A forked child would otherwise keep its parent's locks after the parent has ended."""
    for file in _lock_files:
        file.close()


_lock_files: WeakSet[IO[str]] = WeakSet()
os.register_at_fork(after_in_child=_drop_locks)


def secret_key() -> str:
    if key := os.environ.get("AGENCY_SECRET_KEY"):
        return key
    path = home() / "secret_key"
    # A key that is already there is read without the lock, so that it may be read-only.
    if not os.access(path, os.R_OK) or not path.read_text().strip():
        with locked(path), path.open("r+") as file:
            if not file.read().strip():
                file.write(secrets.token_urlsafe(50))
                file.flush()
                os.fsync(file.fileno())
    return path.read_text().strip()
