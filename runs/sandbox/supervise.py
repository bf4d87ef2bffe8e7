"""Following one command to its end."""

import time
from threading import Event

from projects.text import storable
from runs.sandbox.cell import Cell
from runs.sandbox.layout import EVIDENCE
from runs.sandbox.output import Output
from runs.sandbox.prelude import unfinished_setup
from runs.sandbox.screenshots import screenshots
from runs.sandbox.values import Limits, Outcome
from runs.sandbox.watchdog import INTERVAL, Watchdog


def supervise(
    cell: Cell, watchdog: Watchdog, limits: Limits, seconds: float, expect: str, stop: Event
) -> Outcome:
    started = time.monotonic()
    output = Output(limits.output_bytes, expect)
    stopped_by = ""
    while (chunk := cell.read(INTERVAL / 2)) is not None:
        output.add(chunk)
        if not stopped_by:
            out_of_time = stop.is_set() or time.monotonic() - started > seconds
            if stopped_by := "time" if out_of_time else watchdog.passed_limit():
                cell.end()
    exit_code = cell.end()
    elapsed = time.monotonic() - started
    stopped_by = stopped_by or watchdog.last_look()

    text = output.text()
    if (log := unfinished_setup(cell.folders[EVIDENCE])) is not None:
        how = f"exit {exit_code}"
        if stopped_by:
            how = f"stopped at the {_describe(stopped_by, limits, seconds)}"
        stopped_by = "setup"
        text = f"[The project's setup command failed ({how}), so the command did not run.]\n"
        text += storable(log)
    elif stopped_by:
        gap = "\n" if text and not text.endswith("\n") else ""
        text += f"{gap}[Stopped at the {_describe(stopped_by, limits, seconds)}.]"
    return Outcome(
        exit_code=None if stopped_by else exit_code,
        output=text,
        seconds=elapsed,
        stopped_by=stopped_by,
        expected=output.expected,
        screenshots=screenshots(cell.folders[EVIDENCE]),
    )


def _describe(limit: str, limits: Limits, seconds: float) -> str:
    return {
        "time": f"time limit of {seconds:g} s",
        "memory": f"memory limit of {limits.memory_mb} MB",
        "processes": f"limit of {limits.processes} processes and threads",
        "disk": f"disk limit of {limits.disk_mb} MB",
    }[limit]
