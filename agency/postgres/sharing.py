"""Lets processes share the cluster, and come and go in any order.

Three file locks do it, and the kernel frees them however their holder ends:

- users: shared by every process that needs the database. The keeper stops Postgres once it can
  take this lock alone.
- server: held by the keeper and Postgres, so it is free only when both have ended.
- turn: held to join, to start the server and to leave, so that these never overlap.
"""

import fcntl
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from agency.home import StartupError, locked
from agency.postgres.cluster import NAME, Cluster, environment

USERS, SERVER, TURN = "users.lock", "server.lock", "turn.lock"
KEEPER = Path(__file__).with_name("keeper.py")
START_SECONDS = 120  # Recovery from a crash can be slow.
WATCH_SECONDS = 1

logger = logging.getLogger(__name__)


@contextmanager
def using(cluster: Cluster) -> Iterator[None]:
    use = ExitStack()
    with locked(cluster.folder / TURN):
        use.enter_context(locked(cluster.folder / USERS, fcntl.LOCK_SH))
    try:
        with locked(cluster.folder / TURN):
            _start(cluster)
        with _restarting(cluster):
            yield
    finally:
        with use, locked(cluster.folder / TURN):
            use.close()
            if not _has_users(cluster):
                with locked(cluster.folder / SERVER):
                    pass  # Getting this lock means that Postgres has stopped.


def _start(cluster: Cluster) -> None:
    """Return once the database answers."""
    launched = _launch_if_stopped(cluster)
    deadline = time.monotonic() + START_SECONDS
    while refusal := _ensure_database(cluster):
        if time.monotonic() > deadline:
            raise cluster.failure(f"Postgres did not answer in {START_SECONDS} s: {refusal}")
        if not launched:  # The server that was found may have been on its way out.
            launched = _launch_if_stopped(cluster)
        elif _is_free(cluster.folder / SERVER):
            raise cluster.failure("Postgres did not start.")
        time.sleep(0.01)


def _launch_if_stopped(cluster: Cluster) -> bool:
    if not _is_free(cluster.folder / SERVER):
        return False
    command = cluster.prepare()
    with locked(cluster.folder / SERVER) as server, os.fdopen(cluster.open_log(), "a") as log:
        subprocess.run(
            [sys.executable, "-I", "-S", KEEPER, cluster.folder / USERS, *command],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd="/",
            env=environment(),
            pass_fds=[server],
            start_new_session=True,  # Out of reach of the terminal's Ctrl-C.
        )
    return True


def _ensure_database(cluster: Cluster) -> str | None:
    """Create the database if it is missing, or say why the server cannot be reached."""
    import psycopg

    try:
        with psycopg.connect(cluster.url("postgres"), autocommit=True, connect_timeout=10) as db:
            if not db.execute("SELECT 1 FROM pg_database WHERE datname = %s", [NAME]).fetchone():
                db.execute(f"CREATE DATABASE {NAME}")
    except psycopg.OperationalError as error:
        return str(error)
    return None


@contextmanager
def _restarting(cluster: Cluster) -> Iterator[None]:
    """Start the server again if Postgres or its keeper dies."""
    done = threading.Event()

    def watch() -> None:
        while not done.wait(WATCH_SECONDS):
            try:
                with locked(cluster.folder / TURN):
                    if _launch_if_stopped(cluster):
                        logger.warning("Postgres stopped; starting it again. See %s", cluster.log)
            except (StartupError, OSError) as error:
                logger.error("Could not start Postgres again: %s", error)

    watcher = threading.Thread(target=watch, name="postgres-watcher", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _has_users(cluster: Cluster) -> bool:
    users = cluster.folder / USERS
    # The second test tells users from the keeper, which holds the lock alone.
    return not _is_free(users) and _is_free(users, fcntl.LOCK_SH)


def _is_free(lock: Path, mode: int = fcntl.LOCK_EX) -> bool:
    try:
        with locked(lock, mode | fcntl.LOCK_NB):
            return True
    except BlockingIOError:
        return False
