import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connection

from agency import startup
from agency.home import StartupError
from agency.postgres.dumps import MAGIC, write_dump
from agency.terminal.command import AgencyCommand


class Command(AgencyCommand):
    help = "Write the whole database to one file. Agency can keep running meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="or - for standard output")

    def handle(self, *, file: str, **options: Any) -> None:
        # It does not migrate, so that a new release can save the data before it changes any.
        with startup.database(), startup.copying(inwards=False):
            if not startup.holds_a_site():
                raise StartupError("This database is empty. Check AGENCY_HOME and DATABASE_URL.")
            major = connection.get_database_version()[0]
            connection.close()
            if file != "-":
                _write_file(Path(os.path.realpath(file)), major)  # A link stays a link.
            elif sys.stdout.isatty():
                raise StartupError("A backup is not text. Send it to a file or a pipe.")
            else:
                write_dump(major, sys.stdout.buffer)
        key = settings.AGENCY_HOME / "secret_key"
        place = "AGENCY_SECRET_KEY" if os.environ.get("AGENCY_SECRET_KEY") else key
        print(f"Backed up. Restoring also needs the secret key, in {place}.", file=sys.stderr)


def _write_file(path: Path, major: int) -> None:
    """Only its owner can read it. An earlier backup stays until this one is whole."""
    try:
        if path.exists() and not _is_backup(path):
            raise StartupError(f"{path} exists and is not a backup. Choose another name.")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
            (partial := Path(folder, "partial")).touch(0o600)
            with partial.open("wb") as target:
                write_dump(major, target)
                os.fsync(target.fileno())
            partial.replace(path)
    except OSError as error:
        raise StartupError(f"Cannot write {path}: {error.strerror}.") from None


def _is_backup(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) in (MAGIC, b"")
