"""One running bubblewrap, from its start to the end of its last process."""

import fcntl
import os
import resource
import select
import signal
import socket
import struct
import subprocess
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from io import FileIO
from pathlib import Path

from runs.sandbox import layout
from runs.sandbox.cures import explain
from runs.sandbox.values import MB, Limits, SandboxError

# The sandbox's first process. It reports that the sandbox stands, and waits while its limits are
# set. When it exits, the kernel ends every other process inside before bubblewrap exits.
_INIT = 'echo >&0; read -r go || exit; exec </dev/null; "$@"; exit $?'
_START_SECONDS = 30
_CREDENTIALS = struct.Struct("iII")
_CHUNK = 256 * 1024
_LITTLE_OUTPUT = 64 * 1024


@dataclass
class Cell:
    bwrap: subprocess.Popen[bytes]
    init: int
    pipe: int
    folders: dict[str, int]
    """/proc and the temporary folders, held open so that they can be read after the end."""
    total: int = 0
    flowing: bool = False

    def read(self, seconds: float) -> bytes | None:
        """Some output; nothing if none came in time; None once every process has ended."""
        if not self.flowing:
            # Waking this thread costs more than reading, so short writes are left to gather. Only
            # a command that has said much is likely to fill the pipe meanwhile.
            pause = seconds if self.total < _LITTLE_OUTPUT else 0.002
            seconds -= pause
            self._wait_for(select.POLLHUP, pause)
        chunk = os.read(self.pipe, _CHUNK) if self._wait_for(select.POLLIN, seconds) else None
        self.total += len(chunk or b"")
        self.flowing = len(chunk or b"") >= select.PIPE_BUF
        return b"" if chunk is None else chunk or None

    def end(self) -> int:
        """End whatever still runs, and return the command's exit code."""
        if self.bwrap.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.init, signal.SIGKILL)
        return self.bwrap.wait()

    def _wait_for(self, event: int, seconds: float) -> bool:
        poll = select.poll()
        poll.register(self.pipe, event)
        return bool(poll.poll(max(seconds, 0) * 1000))


@contextmanager
def start(
    bwrap: Path, arguments: Sequence[str], files: Collection[int], limits: Limits
) -> Iterator[Cell]:
    """The calling thread must outlive the cell: bubblewrap dies with the thread that started it."""
    with ExitStack() as stack:
        try:
            cell = _start(stack, bwrap, arguments, files, limits)
        except OSError as error:
            raise SandboxError(explain(bwrap, str(error))) from error
        yield cell


def _start(
    stack: ExitStack, bwrap: Path, arguments: Sequence[str], files: Collection[int], limits: Limits
) -> Cell:
    ours, theirs = socket.socketpair()
    stack.enter_context(ours)
    ours.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
    ours.settimeout(_START_SECONDS)
    with theirs:
        process = subprocess.Popen(
            [bwrap, *arguments, "/bin/sh", "-c", _INIT, "sh", *layout.shell(), layout.SCRIPT],
            bufsize=0,
            stdin=theirs.fileno(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=files,
            env=layout.ENVIRONMENT,
            # Or Ctrl-C in the terminal would look like a command that failed.
            start_new_session=True,
        )
    stack.enter_context(process)
    stack.callback(process.kill)
    assert process.stdout
    pipe = process.stdout.fileno()
    with suppress(PermissionError):
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _CHUNK)

    # The kernel adds the sender's process id, as it is numbered outside the sandbox.
    ready, sender, _, _ = ours.recvmsg(1, socket.CMSG_SPACE(_CREDENTIALS.size))
    if not ready:
        raise SandboxError(explain(bwrap, process.stdout.read().decode(errors="replace")))
    init: int = _CREDENTIALS.unpack(sender[0][2])[0]

    cell = Cell(process, init, pipe, {})
    stack.callback(cell.end)
    for name in ("/proc", *layout.TEMPORARY):
        cell.folders[name] = os.open(f"/proc/{init}/root{name}", os.O_DIRECTORY)
        stack.callback(os.close, cell.folders[name])
    _restrain(init, limits)
    ours.sendall(b"\n")
    return cell


def _restrain(pid: int, limits: Limits) -> None:
    for kind, ceiling in _ceilings(limits).items():
        resource.prlimit(pid, kind, (ceiling, ceiling))
    # If the machine runs out of memory all the same, the command goes before the database.
    with suppress(OSError), FileIO(f"/proc/{pid}/oom_score_adj", "w") as score:
        score.write(b"1000")


@cache
def _ceilings(limits: Limits) -> dict[int, int]:
    """The kernel's limits are a backstop between two looks of the watchdog, so they are looser."""
    ceilings = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: layout.hard_disk_limit(limits),
        resource.RLIMIT_NPROC: limits.processes * 2,
        # This counts what is only reserved, such as 8 MB of stack for each thread.
        resource.RLIMIT_DATA: (limits.memory_mb + limits.processes * 8) * MB,
    }
    for kind, ceiling in ceilings.items():
        if (allowed := resource.getrlimit(kind)[1]) != resource.RLIM_INFINITY:
            ceilings[kind] = min(ceiling, allowed)
    return ceilings
