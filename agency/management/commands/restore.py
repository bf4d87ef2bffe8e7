import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from django.apps import apps
from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connection

from agency import startup
from agency.home import StartupError
from agency.lost_key import forget_secrets
from agency.postgres.dumps import Dump
from agency.terminal.command import AgencyCommand
from projects.models import Project, Site
from runs.jobs.recovery import live_workers


class Command(AgencyCommand):
    help = "Load a file that `agency backup` made. It loads all of it, or changes nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="or - for standard input")
        parser.add_argument(
            "--replace", action="store_true", help="delete all that this site holds now"
        )
        parser.add_argument(
            "--lost-key",
            action="store_true",
            help="go on with this site's secret key: stored keys and variables must be given again",
        )

    def handle(self, *, file: str, replace: bool, lost_key: bool, **options: Any) -> None:
        with _opened(file) as dump:
            has_key = _has_key(dump)
            if not has_key and not lost_key:
                raise StartupError(
                    "The backup was made under another secret key. Copy that site's file "
                    f"secret_key over {settings.AGENCY_HOME / 'secret_key'}, or set "
                    "AGENCY_SECRET_KEY to it. If it is lost, add --lost-key."
                )
            startup.refuse_newer({(row[1], row[2]) for row in dump.rows("django_migrations")})
            with startup.database():
                with startup.copying(inwards=True):
                    dump.load(wipe=_must_wipe(replace))
                    if not has_key:
                        forget_secrets()
                startup.prepare_database()
                self.stdout.write(f"Restored. Projects: {Project.objects.count():,}.")


@contextmanager
def _opened(file: str) -> Iterator[Dump]:
    """A dump is read more than once, so what comes through a pipe goes to a file first."""
    with ExitStack() as stack:
        try:
            with os.fdopen(os.dup(0), "rb") if file == "-" else Path(file).open("rb") as source:
                if source.isatty():
                    raise StartupError("A backup is not text. Give a file or a pipe.")
                is_file = file != "-" and Path(file).resolve().is_file()
                dump = Dump(Path(file) if is_file else _copy(source, stack))
        except OSError as error:
            raise StartupError(f"Cannot read {file}: {error.strerror}.") from None
        yield dump


def _copy(source: IO[bytes], stack: ExitStack) -> Path:
    home = settings.AGENCY_HOME
    try:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=home, prefix="restore-"))
        with (path := Path(folder, "dump")).open("wb") as copy:
            shutil.copyfileobj(source, copy)
    except OSError as error:
        raise StartupError(f"Cannot copy the backup into {home}: {error.strerror}.") from None
    return path


def _has_key(dump: Dump) -> bool:
    if not (sites := dump.rows(Site._meta.db_table)):
        raise StartupError("This is a dump of some other database than Agency's.")
    return startup.key_digest() in sites[0]


def _must_wipe(replace: bool) -> bool:
    if not (tables := connection.introspection.table_names()):
        return False
    own = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    foreign = [table for table in tables if not table.startswith(own)]
    if foreign or not startup.holds_a_site():
        raise StartupError(
            f"This database holds another program's tables, such as {[*foreign, *tables][0]}. "
            "Use one of Agency's own."
        )
    if not replace:
        raise StartupError(
            "This database is not empty. To delete what it holds, add --replace. To keep it, "
            "restore under another AGENCY_HOME or DATABASE_URL."
        )
    if live_workers().exists():
        raise StartupError(
            "A server or worker is using this database. Stop them all, and try again. One that "
            f"was killed counts for {settings.AGENCY_WORKER_TIMEOUT:g} s more."
        )
    connection.close()
    return True
