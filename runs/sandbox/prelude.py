"""What the shell does before a command: set a project's variables, and run its setup."""

import os
import shlex
import stat
from contextlib import suppress

from runs.sandbox.layout import EVIDENCE, SCRIPT
from runs.sandbox.values import Provisions

_PRELUDE = "/run/prelude"
_SETUP = "/run/setup"
_LOG = ".setup-output"
_LOG_BYTES = 8000
# The log goes only once the setup has returned, so an `exit 0` or `exec` in it passes no check.
_RUN_SETUP = f"""\
set -e
. {_SETUP} >{EVIDENCE}/{_LOG} 2>&1
set +eux
/bin/rm {EVIDENCE}/{_LOG}
"""


def scripts(command: str, provisions: Provisions) -> dict[str, str]:
    """Files by their place. Variables are set in one, so bubblewrap itself never gets them."""
    lines = [f"export {name}={shlex.quote(value)}" for name, value in provisions.variables.items()]
    lines += provisions.preamble
    files = dict(provisions.files)
    if provisions.setup:
        lines.append(_RUN_SETUP)
        files[_SETUP] = provisions.setup
    if not lines:
        return files | {SCRIPT: command}
    # On the command's first line, so that the shell's errors give the right numbers.
    return files | {_PRELUDE: "\n".join(lines), SCRIPT: f". {_PRELUDE}; {command}"}


def unfinished_setup(evidence: int) -> str | None:
    """The end of the setup's output, if it never reached the command."""
    with suppress(OSError):
        log = os.open(_LOG, os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=evidence)
        try:
            status = os.fstat(log)
            if stat.S_ISREG(status.st_mode):
                tail = os.pread(log, _LOG_BYTES, max(0, status.st_size - _LOG_BYTES))
                return tail.decode(errors="replace")
        finally:
            os.close(log)
    return None
