"""How a checkout's folder differs from what was put there, from one `stat` of each file."""

import os
import stat
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from math import ceil

from projects.workspace.disk import entries
from projects.workspace.disk.footprint import BLOCK, footprint, sizes

Stamp = tuple[int, int, int, int, int]  # Inode, mode, size and two times.


def stamp(status: os.stat_result) -> Stamp:
    return status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def room_for(stamps: Mapping[str, Stamp | None]) -> int:
    """The disk that these files take, in whole blocks."""
    lengths = (size for _, _, size, _, _ in filter(None, stamps.values()))
    return sum(ceil(length / BLOCK) or 1 for length in lengths) * BLOCK


@dataclass
class Survey:
    root: str
    entered: list[str] = field(default_factory=list)  # The tree's folders that are still folders.
    odd: dict[str, os.stat_result] = field(default_factory=dict)  # New or changed, folders too.
    spoilt: set[str] = field(default_factory=set)  # The tree's files that are changed or gone.
    intact_bytes: int = 0

    def sizes(self) -> Iterator[int]:
        yield self.intact_bytes + len(self.entered) * BLOCK
        for path, status in self.odd.items():
            yield footprint(status)
            if stat.S_ISDIR(status.st_mode):
                yield from sizes(f"{self.root}/{path}")


def survey(root: str, stamps: Mapping[str, Stamp | None], folders: Collection[str]) -> Survey:
    """Only `folders` are entered."""
    found, unseen = Survey(root), dict(stamps)

    def enter(path: str) -> bool:
        if path in folders:
            found.entered.append(path)
        return path in folders

    for path, status in entries.walk(root, enter):
        if unseen.get(path) == stamp(status):
            del unseen[path]
            found.intact_bytes += footprint(status)
        else:
            found.odd[path] = status
    found.spoilt = set(unseen)
    return found
