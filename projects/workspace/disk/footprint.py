"""How much disk a folder takes. This only reads, so it is safe while a command runs there."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

BLOCK = 4096  # The least that a file counts for.


class Meter(NamedTuple):
    """What the owner of a folder knows about its size."""

    free: Callable[[], int]
    """The bytes that are not held against a command."""
    afterwards: Callable[[], Iterable[int]]
    """Sizes that add up to all that the folder holds, once the command has ended."""


def footprint(status: os.stat_result) -> int:
    return max(status.st_size, status.st_blocks * 512, BLOCK)


def sizes(root: str) -> Iterator[int]:
    folders = [root]
    while folders:
        for entry in entries(folders.pop()):
            try:
                status = entry.stat(follow_symlinks=False)
            except OSError:
                continue
            if stat.S_ISDIR(status.st_mode):
                folders.append(entry.path)
            yield footprint(status)


def entries(folder: str) -> Iterator[os.DirEntry[str]]:
    """Files and processes come and go while they are counted."""
    with suppress(OSError), os.scandir(folder) as found:
        yield from found
