"""The limits that the kernel cannot hold for a whole tree of processes without cgroups."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import FileIO
from itertools import chain
from pathlib import Path

from projects.workspace.disk.footprint import BLOCK, Meter, entries, sizes
from runs.sandbox.cell import Cell
from runs.sandbox.layout import TEMPORARY
from runs.sandbox.values import MB, Limits

INTERVAL = 0.1


class Watchdog:
    def __init__(self, cell: Cell, workspace: Path, meter: Meter, limits: Limits) -> None:
        self._proc = f"/proc/self/fd/{cell.folders['/proc']}"
        self._temporary = [cell.folders[name] for name in TEMPORARY]
        self._workspace, self._meter, self._limits = workspace, meter, limits
        # Unbound, as bound methods would make a cycle that only the garbage collector frees.
        looks = (Watchdog._look_at_processes, Watchdog._look_at_disk)
        self._due = dict.fromkeys(looks, time.monotonic() + INTERVAL)

    def passed_limit(self) -> str:
        """Cheap to call often: each look rests ten times as long as it worked."""
        for look, due in self._due.items():
            if time.monotonic() >= due:
                before = time.thread_time()
                if limit := look(self):
                    return limit
                cost = time.thread_time() - before
                self._due[look] = time.monotonic() + max(INTERVAL, cost * 10)
        return ""

    def last_look(self) -> str:
        """Unlike memory and processes, files outlast a command too quick to be watched."""
        return self._judge_disk(self._meter.afterwards())

    def _look_at_processes(self) -> str:
        processes = self._processes()
        if len(processes) > self._limits.processes:
            return "processes"
        statuses = [_read(f"{process}/status") for process in processes]
        if sum(_total(status, "Threads") for status in statuses) > self._limits.processes:
            return "processes"
        allowed_kb = self._limits.memory_mb * 1024
        resident = [_total(status, "RssAnon|RssShmem|VmSwap") for status in statuses]
        if sum(resident) <= allowed_kb:
            return ""
        # Forks share pages, which that sum counts once for each. The fair share is slow to get.
        return "memory" if sum(map(_fair_share, processes, resident)) > allowed_kb else ""

    def _look_at_disk(self) -> str:
        unnamed = self._deleted_but_open().values()
        return self._judge_disk(chain(sizes(str(self._workspace)), unnamed))

    def _judge_disk(self, workspace: Iterable[int]) -> str:
        room, granted = self._limits.disk_mb * MB, False
        for size in chain(self._temporary_sizes(), workspace):
            room -= size
            if room < 0 and not granted:
                room, granted = room + self._meter.free(), True
            if room < 0:
                return "disk"
        return ""

    def _temporary_sizes(self) -> Iterator[int]:
        for folder in map(os.fstatvfs, self._temporary):
            yield max(
                (folder.f_blocks - folder.f_bfree) * folder.f_frsize,
                (folder.f_files - folder.f_ffree) * BLOCK,
            )

    def _deleted_but_open(self) -> dict[tuple[int, int], int]:
        counted = {os.fstat(folder).st_dev for folder in self._temporary}
        found = {}
        for process in self._processes():
            for entry in entries(f"{process}/fd"):
                with suppress(OSError):
                    file = entry.stat()
                    if not file.st_nlink and file.st_dev not in counted:
                        found[file.st_dev, file.st_ino] = file.st_blocks * 512
        return found

    def _processes(self) -> list[str]:
        return [entry.path for entry in entries(self._proc) if entry.name.isdigit()]


def _fair_share(process: str, resident: int) -> int:
    try:
        return _total(Path(process, "smaps_rollup").read_bytes(), "Pss_Anon|Pss_Shmem|SwapPss")
    except PermissionError:
        return resident
    except OSError:
        return 0


def _read(path: str) -> bytes:
    try:
        with FileIO(path) as file:
            return file.readall()
    except OSError:
        return b""


def _total(table: bytes, names: str) -> int:
    return sum(map(int, re.findall(rf"\n(?:{names}):\s+(\d+)".encode(), table)))
