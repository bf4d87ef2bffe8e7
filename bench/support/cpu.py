"""The CPU seconds that another process has used."""

import time
from contextlib import suppress

import psutil


def own_cpu(process: psutil.Process) -> float:
    """From the clock that `clock_getcpuclockid` names, since /proc counts in ticks of 10 ms."""
    return time.clock_gettime(~process.pid << 3 | 2)


def cpu_of(process: psutil.Process) -> float:
    """With that of its children, ended or not."""
    seconds = 0.0
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess, OSError):
            seconds += own_cpu(each) + sum(each.cpu_times()[2:4])
    return seconds
