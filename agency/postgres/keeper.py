"""A detached script that runs Postgres until no process holds the users' lock.

    keeper.py USERS_LOCK COMMAND...

It imports only the standard library, so that it starts at once.
"""

import ctypes
import fcntl
import os
import signal
import subprocess
import sys
import threading
import time

PR_SET_PDEATHSIG = 1
FAST_SHUTDOWN = signal.SIGINT


def keep(users_lock: str, command: list[str]) -> None:
    # A service manager sends this to every process, while the users still need the database.
    signal.signal(signal.SIGTERM, lambda *_: None)
    users = os.open(users_lock, os.O_RDWR)
    postgres = subprocess.Popen(
        command,
        close_fds=False,  # Postgres holds the server's lock too, until its last process ends.
        preexec_fn=lambda: ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, FAST_SHUTDOWN),
    )

    def stop_when_unused() -> None:
        fcntl.flock(users, fcntl.LOCK_EX)
        while True:  # A Postgres that is only just starting may miss a signal.
            postgres.send_signal(FAST_SHUTDOWN)
            time.sleep(0.5)

    threading.Thread(target=stop_when_unused, daemon=True).start()
    postgres.wait()


if __name__ == "__main__":
    # The fork leaves the starting process with no child to wait for.
    if os.fork() == 0:
        keep(sys.argv[1], sys.argv[2:])
    os._exit(0)
