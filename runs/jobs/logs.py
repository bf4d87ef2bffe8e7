"""Naming the run in each line that its job logs."""

import logging
from contextvars import ContextVar

current_run: ContextVar[str] = ContextVar("current_run", default="")


class NameTheRun(logging.Filter):
    """Gives each record a `run` field, whichever library wrote it."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.run = f" run={run}" if (run := current_run.get()) else ""
        return True
