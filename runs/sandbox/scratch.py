"""Each worker's folder for checkouts. Its lock dies with it, so others can clear up after it."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from projects.workspace.disk.entries import remove


@contextmanager
def scratch_folder(root: Path) -> Iterator[Path]:
    root.mkdir(mode=0o700, exist_ok=True)
    with opened(root) as guard:
        fcntl.flock(guard, fcntl.LOCK_EX)  # No sweep between making the folder and locking it.
        folder = Path(tempfile.mkdtemp(dir=root))
        with opened(folder) as own:
            fcntl.flock(own, fcntl.LOCK_EX)
            fcntl.flock(guard, fcntl.LOCK_UN)
            try:
                yield folder
            finally:
                remove(folder)


def sweep(root: Path) -> None:
    """Remove the folders of workers that were killed."""
    with opened(root) as guard, suppress(BlockingIOError):
        fcntl.flock(guard, fcntl.LOCK_EX | fcntl.LOCK_NB)
        for folder in root.iterdir():
            with suppress(OSError), opened(folder) as theirs:
                fcntl.flock(theirs, fcntl.LOCK_EX | fcntl.LOCK_NB)
                remove(folder)


@contextmanager
def opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
