"""The cluster's files and address, and the commands that make and run it."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self
from urllib.parse import quote

from agency.home import StartupError, home, open_private
from agency.postgres.account import Account, account
from agency.programs import postgres_folder

NAME = "agency"  # Of both the database and its user.
PORT = 5432  # Only part of the socket's name: nothing listens on TCP.
LONGEST_SOCKET_FOLDER = 93
LONGEST_LOG = 1_000_000
SETTINGS = {
    "listen_addresses": "",
    "port": PORT,
    # Relative to the data folder, so that its path may have any length and any characters.
    "unix_socket_directories": ".",
    "timezone": "UTC",
    "log_checkpoints": "off",
}


@dataclass(frozen=True)
class Cluster:
    folder: Path

    @classmethod
    def at_home(cls) -> Self:
        """This folder's mode is all that guards the database, which asks for no password."""
        folder = home() / "postgres"
        try:
            folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise StartupError(f"Cannot create {folder}: {error.strerror}.") from error
        if (owner := folder.stat().st_uid) != os.geteuid():
            raise StartupError(f"{folder} belongs to user {owner}. Run Agency as that user.")
        return cls(folder)

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def log(self) -> Path:
        return self.folder / "log"

    def url(self, database: str = NAME) -> str:
        host = str(self.data)
        # libpq reads a comma as a list of hosts.
        if len(bytes(self.data)) > LONGEST_SOCKET_FOLDER or "," in host or not host.isprintable():
            host = str(_short_name(self.folder) / self.data.name)
        return f"postgresql://{NAME}@{quote(host, safe='')}:{PORT}/{database}"

    def prepare(self) -> list[str]:
        """Make a stopped or new cluster ready to start, and give the command that runs it."""
        user = account()
        if not self.data.exists():
            self._create(user)
        user.take(self.data)
        self._remove_stale_pid_files()
        postgres = postgres_folder(self._major()) / "postgres"
        options = [f"--{name}={value}" for name, value in SETTINGS.items()]
        return [*user.launcher, str(postgres), "-D", str(self.data), *options]

    def open_log(self) -> int:
        if self.log.exists() and self.log.stat().st_size > LONGEST_LOG:
            self.log.replace(self.log.with_suffix(".old"))
        return open_private(self.log)

    def failure(self, what: str) -> StartupError:
        tail = self.log.read_text(errors="replace").splitlines()[-10:]
        return StartupError("\n".join([what, f"The end of {self.log}:", *tail]))

    def _major(self) -> str:
        try:
            return (self.data / "PG_VERSION").read_text().strip()
        except OSError as error:
            raise StartupError(
                f"{self.data} is not a Postgres cluster ({error}). "
                "Restore it from a backup, or move it away to start with an empty database."
            ) from error

    def _create(self, user: Account) -> None:
        initdb = postgres_folder() / "initdb"
        for abandoned in self.folder.glob("new-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        # A name of its own, since the initdb of a killed process may still be writing.
        new = Path(tempfile.mkdtemp(prefix="new-", dir=self.folder))
        user.take(new)
        options = [f"--username={NAME}", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8"]
        result = subprocess.run(
            [*user.launcher, initdb, *options, new],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            cwd="/",
            env=environment(),
        )
        if result.returncode:
            raise StartupError(f"Could not create the database.\n{result.stderr.strip()}")
        new.rename(self.data)

    def _remove_stale_pid_files(self) -> None:
        """After a crash or a reboot, Postgres would take any process with its old id for itself."""
        for path in (self.data / "postmaster.pid", self.data / f".s.PGSQL.{PORT}.lock"):
            try:
                pid = path.read_text(errors="replace").partition("\n")[0]
                live = Path("/proc", pid, "cwd").samefile(self.data)
            except (OSError, ValueError):
                live = False
            if not live:
                path.unlink(missing_ok=True)


def environment() -> dict[str, str]:
    """Postgres gets no keys, and no `PG*` variables that were meant for another server."""
    return {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}


@cache
def _short_name(folder: Path) -> Path:
    """A path to the folder that this user's processes can follow while this process lives."""
    return Path("/proc/self").resolve() / "fd" / str(os.open(folder, os.O_PATH))
