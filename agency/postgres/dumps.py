"""The whole database to and from one file, through Postgres's own programs."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import IO, Any

from procrastinate.contrib.django.utils import connector_params
from psycopg.conninfo import make_conninfo

from agency.home import StartupError
from agency.programs import FETCHED_POSTGRES, OLDEST_POSTGRES, postgres_clients

MAGIC = b"PGDMP"
_NEWEST_FORMAT_OF_ALL = (1, 14)  # Every supported pg_restore reads it.
_PORTABLE = ("--no-owner", "--no-privileges", "--no-tablespaces", "--no-comments")
_NOT_FOR_PROGRAMS = ("options", "prepare_threshold")
# The schema itself stays, with its grants and extensions. Its owner is often another user.
_WIPE = b"""
DO $$ DECLARE thing record; BEGIN
    FOR thing IN
        SELECT type, identity FROM pg_depend, pg_identify_object(classid, objid, 0)
        WHERE refclassid = 'pg_namespace'::regclass AND refobjid = 'public'::regnamespace
            AND type IN ('table', 'view', 'sequence', 'function', 'procedure', 'type')
            AND (classid, objid) NOT IN (SELECT classid, objid FROM pg_depend WHERE deptype = 'e')
        ORDER BY type <> 'table'
    LOOP
        EXECUTE format('DROP %s IF EXISTS %s CASCADE', thing.type, thing.identity);
    END LOOP;
END $$;
"""


def write_dump(server_major: int, target: IO[bytes]) -> None:
    """One consistent snapshot. Servers and workers can go on meanwhile."""
    program = postgres_clients(server_major) / "pg_dump"
    with _running(program, "--format=custom", *_PORTABLE, connects=True, stdout=target):
        pass


class Dump:
    """A file that `write_dump` made."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            head = file.read(len(MAGIC) + 2)
        if not head.startswith(MAGIC):
            raise StartupError("This is not a file that `agency backup` made.")
        is_old = tuple(head[len(MAGIC) :]) <= _NEWEST_FORMAT_OF_ALL
        self._programs = postgres_clients(OLDEST_POSTGRES if is_old else int(FETCHED_POSTGRES))
        self._path = path.resolve()

    def rows(self, table: str) -> list[list[str]]:
        """Those of a small table, as text."""
        with self._script("--data-only", f"--table={table}") as script:
            lines = iter(script.read().decode().split("\n"))
        next((line for line in lines if line.startswith("COPY ")), None)
        return [line.split("\t") for line in takewhile(lambda line: line != "\\.", lines)]

    def load(self, *, wipe: bool) -> None:
        """In one transaction, which commits only if the whole file could be read."""
        options = ("--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1")
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
        with (
            _running(self._programs / "psql", *options, connects=True, **pipes) as psql,
            suppress(BrokenPipeError),  # psql has stopped, and says why.
        ):
            assert psql.stdin
            psql.stdin.write(b"BEGIN; SET client_min_messages = warning;\n")
            psql.stdin.write(_WIPE if wipe else b"")
            # Not straight from pg_restore, whose script sets what older servers do not know.
            with self._script(*_PORTABLE) as script:
                psql.stdin.writelines(n for n in script if n != b"SET transaction_timeout = 0;\n")
            psql.stdin.write(b"COMMIT; ANALYZE;\n")

    @contextmanager
    def _script(self, *options: str) -> Iterator[IO[bytes]]:
        arguments = (*options, "--file=-", str(self._path))
        with _running(self._programs / "pg_restore", *arguments, stdout=subprocess.PIPE) as process:
            assert process.stdout
            yield process.stdout


@contextmanager
def _running(
    program: Path, *arguments: str, connects: bool = False, **pipes: Any
) -> Iterator["subprocess.Popen[bytes]"]:
    env = dict(os.environ)
    env.pop("PGOPTIONS", None)  # As for Agency's own connections, whose options replace it.
    if connects:
        given = {k: str(v) for k, v in connector_params().items() if k not in _NOT_FOR_PROGRAMS}
        if password := given.pop("password", ""):
            env["PGPASSWORD"] = password  # Every user of the machine can read a command line.
        arguments = (*arguments, "--no-password", f"--dbname={make_conninfo(**given)}")
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        pipes = {"stdin": subprocess.DEVNULL, **pipes}
        with subprocess.Popen([program, *arguments], env=env, stderr=errors, **pipes) as process:
            try:
                yield process
                process.communicate()
            finally:
                process.kill()  # It may be stuck behind a lock, and SIGTERM did not reach it.
                if process.stdin:
                    with suppress(BrokenPipeError):
                        process.stdin.close()
        if process.returncode:
            errors.seek(0)
            killer = signal.strsignal(-process.returncode) if process.returncode < 0 else ""
            cause = errors.read(2000).strip() or killer
            raise StartupError(f"{program.name} failed.\n{cause}")
