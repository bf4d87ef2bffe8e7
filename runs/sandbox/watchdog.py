"""The limits that the kernel cannot hold for a whole tree of processes without cgroups."""

import os
import re
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from runs.sandbox.cell import Cell
from runs.sandbox.layout import TEMPORARY
from runs.sandbox.values import MB, Limits

INTERVAL = 0.1
_LEAST_FILE_SIZE = 4096


class Watchdog:
    def __init__(self, cell: Cell, workspace: Path, limits: Limits) -> None:
        self._proc = Path(f"/proc/self/fd/{cell.folders['/proc']}")
        self._temporary = [cell.folders[name] for name in TEMPORARY]
        self._workspace = workspace
        self._limits = limits
        looks = (self._look_at_processes, self.look_at_disk)
        self._due = dict.fromkeys(looks, time.monotonic() + INTERVAL)

    def passed_limit(self) -> str:
        """Cheap to call often: each look rests ten times as long as it worked."""
        for look, due in self._due.items():
            if time.monotonic() >= due:
                before = time.thread_time()
                if limit := look():
                    return limit
                cost = time.thread_time() - before
                self._due[look] = time.monotonic() + max(INTERVAL, cost * 10)
        return ""

    def _look_at_processes(self) -> str:
        processes = self._processes()
        if len(processes) > self._limits.processes:
            return "processes"
        statuses = [_read(process / "status") for process in processes]
        if sum(_total(status, "Threads") for status in statuses) > self._limits.processes:
            return "processes"
        allowed_kb = self._limits.memory_mb * 1024
        resident = [_total(status, "RssAnon|RssShmem|VmSwap") for status in statuses]
        if sum(resident) <= allowed_kb:
            return ""
        # Forks share pages, which that sum counts once for each. The fair share is slow to get.
        return "memory" if sum(map(_fair_share, processes, resident)) > allowed_kb else ""

    def look_at_disk(self) -> str:
        used = 0
        for size in self._sizes():
            used += size
            if used > self._limits.disk_mb * MB:
                return "disk"
        return ""

    def _sizes(self) -> Iterator[int]:
        for folder in map(os.fstatvfs, self._temporary):
            yield max(
                (folder.f_blocks - folder.f_bfree) * folder.f_frsize,
                (folder.f_files - folder.f_ffree) * _LEAST_FILE_SIZE,
            )
        for file in _walk(self._workspace):
            yield max(file.st_size, file.st_blocks * 512, _LEAST_FILE_SIZE)
        yield from self._deleted_but_open().values()

    def _deleted_but_open(self) -> dict[tuple[int, int], int]:
        counted = {os.fstat(folder).st_dev for folder in self._temporary}
        sizes = {}
        for process in self._processes():
            for entry in _entries(process / "fd"):
                with suppress(OSError):
                    file = entry.stat()
                    if not file.st_nlink and file.st_dev not in counted:
                        sizes[file.st_dev, file.st_ino] = file.st_blocks * 512
        return sizes

    def _processes(self) -> list[Path]:
        return [Path(entry) for entry in _entries(self._proc) if entry.name.isdigit()]


def _fair_share(process: Path, resident: int) -> int:
    try:
        return _total((process / "smaps_rollup").read_bytes(), "Pss_Anon|Pss_Shmem|SwapPss")
    except PermissionError:
        return resident
    except OSError:
        return 0


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _total(table: bytes, names: str) -> int:
    return sum(map(int, re.findall(rf"\n(?:{names}):\s+(\d+)".encode(), table)))


def _entries(folder: Path | str) -> Iterator[os.DirEntry[str]]:
    """Files and processes come and go while they are counted."""
    with suppress(OSError), os.scandir(folder) as entries:
        yield from entries


def _walk(root: Path) -> Iterator[os.stat_result]:
    folders = [str(root)]
    while folders:
        for entry in _entries(folders.pop()):
            with suppress(OSError):
                file = entry.stat(follow_symlinks=False)
                if stat.S_ISDIR(file.st_mode):
                    folders.append(entry.path)
                yield file
