"""Finds Postgres and bubblewrap on the system, or else fetches conda-forge's builds."""

import os
import re
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from agency.home import StartupError, home, locked

OLDEST_POSTGRES = 14  # Django 5.2 refuses older ones.
FETCHED_POSTGRES = "17"
# Most distributions keep the server's programs off PATH.
POSTGRES_FOLDERS = (
    "/usr/lib/postgresql/*/bin",
    "/usr/lib/postgresql[0-9]*/bin",
    "/usr/libexec/postgresql[0-9]*",
    "/usr/pgsql-*/bin",
    "/usr/local/pgsql/bin",
)
# Conda writes the install folder into binaries, in a slot of this size.
LONGEST_PREFIX = 255


def postgres_folder(major: str | None = None) -> Path:
    """The folder of `postgres` and `initdb`. Give `major` for a cluster that already exists."""
    for folder in _system_postgres_folders():
        found = _major_of(folder / "postgres")
        if str(found) == major or (not major and found >= OLDEST_POSTGRES):
            return folder
    if major:
        cure = (
            f"The database was made by Postgres {major}, and no other version can open it. "
            f"Install Postgres {major} and put its programs on PATH. To move to another version "
            "afterwards, use `agency backup` and `agency restore`."
        )
    else:
        cure = f"Install Postgres {OLDEST_POSTGRES} or newer, or set DATABASE_URL."
    version = major or FETCHED_POSTGRES
    return _fetched(f"postgresql-{version}", f"postgresql {version}.*", cure)


def postgres_clients(least: int) -> Path:
    """The folder of `pg_dump`, `pg_restore` and `psql`, of this major version or the nearest above.

    The nearest, because an older Postgres may not read what a newer `pg_dump` writes.
    """
    folders = [*_system_postgres_folders("pg_dump"), *_fetched_postgres_folders()]
    majors = {folder: _major_of(folder / "pg_dump") for folder in folders}
    if able := [folder for folder in folders if majors[folder] >= least]:
        return min(able, key=majors.__getitem__)
    version = max(least, int(FETCHED_POSTGRES))
    cure = f"Install the client programs of Postgres {least} or newer."
    return _fetched(f"postgresql-{version}", f"postgresql {version}.*", cure)


def postgres_at_hand() -> Path | None:
    """Postgres's programs for the sandbox, if the machine has any. Nothing is fetched for it."""
    return next(_system_postgres_folders(), None) or max(_fetched_postgres_folders(), default=None)


def bubblewrap() -> Path:
    """A `bwrap` that takes `--size` and `--disable-userns`."""
    if found := shutil.which("bwrap"):
        program = Path(found).absolute()
        usage = _output(program, "--help")
        # A setuid build lists both options, and refuses them.
        setuid = program.stat().st_mode & stat.S_ISUID
        if "--size" in usage and "--disable-userns" in usage and not setuid:
            return program
    return _fetched("bubblewrap", "bubblewrap >=0.8", "Install bubblewrap 0.8 or newer.") / "bwrap"


def _system_postgres_folders(program: str = "initdb") -> Iterator[Path]:
    found = shutil.which("postgres") or shutil.which(program)
    folders = [Path(found).resolve().parent] if found else []
    for pattern in POSTGRES_FOLDERS:
        folders += sorted(Path("/").glob(pattern.lstrip("/")), reverse=True)
    return (folder for folder in folders if os.access(folder / program, os.X_OK))


def _fetched_postgres_folders() -> Iterator[Path]:
    return (receipt.with_name("bin") for receipt in home().glob("programs/post*/installed-at"))


def _major_of(program: Path) -> int:
    found = re.search(r"\(PostgreSQL\) (\d+)", _output(program, "--version"))
    return int(found[1]) if found else 0


def _output(program: Path, option: str) -> str:
    try:
        return subprocess.run([program, option], capture_output=True, text=True).stdout
    except OSError:
        return ""


def _fetched(name: str, spec: str, cure: str) -> Path:
    """The `bin` folder of a conda-forge package, which is fetched the first time."""
    prefix = home() / "programs" / name
    prefix.parent.mkdir(exist_ok=True)
    # Written last, and naming the folder, because an install that was moved does not work.
    receipt = prefix / "installed-at"
    with locked(prefix.parent / "lock"):
        if not receipt.exists() or receipt.read_bytes() != bytes(prefix):
            if len(bytes(prefix)) > LONGEST_PREFIX:
                raise StartupError(f"AGENCY_HOME is too long a path to fetch {name} into. {cure}")
            mirror = os.environ.get("AGENCY_CONDA_CHANNEL")
            # By name, as a mirror's address can hold a password.
            origin = "AGENCY_CONDA_CHANNEL" if mirror else "conda-forge"
            print(f"Fetching {name} from {origin} into {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            try:
                _install(spec, prefix, mirror or "conda-forge")
            except Exception as error:  # rattler's errors have no base class of their own.
                hint = (
                    "AGENCY_CONDA_CHANNEL must be a channel's address or folder, above `noarch/`."
                    if mirror
                    else "To fetch from a mirror of conda-forge, set AGENCY_CONDA_CHANNEL."
                )
                raise StartupError(
                    f"Could not fetch {name}: {str(error).strip()}\n{cure}\n{hint}"
                ) from error
            os.sync()  # After a power cut, the receipt must not outlive the files.
            receipt.write_bytes(bytes(prefix))
    return prefix / "bin"


def _install(spec: str, prefix: Path, channel: str) -> None:
    import asyncio

    from rattler import Gateway, VirtualPackage, install, solve

    cache = prefix.parent / "downloads"

    async def fetch() -> None:
        gateway = Gateway(cache_dir=cache / "index", show_progress=True)
        records = await solve(
            [channel], [spec], gateway=gateway, virtual_packages=VirtualPackage.detect()
        )
        await install(records, prefix, cache_dir=cache / "packages", show_progress=True)

    try:
        asyncio.run(fetch())
    finally:
        shutil.rmtree(cache, ignore_errors=True)
