"""What every command does before its own work."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.db.migrations.exceptions import MigrationSchemaMissing
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils.crypto import salted_hmac
from procrastinate.contrib.django.utils import connector_params

from agency import postgres
from agency.home import StartupError
from projects.models import Site

_MIGRATION_LOCK = 0x4167656E6379
_COPY_LOCK = _MIGRATION_LOCK + 1


@contextmanager
def database() -> Iterator[None]:
    """The database answers for as long as this block lasts."""
    if settings.AGENCY_DATABASE_FAULT:
        raise StartupError(settings.AGENCY_DATABASE_FAULT)
    with postgres.running():
        _reach_database()
        try:
            yield
        except (OperationalError, InterfaceError) as error:
            raise StartupError(f"The database stopped answering: {error}") from None
        finally:
            connection.close()
            connection.close_pool()  # type: ignore[attr-defined]


def prepare_database() -> None:
    """Bring the schema up to date, and refuse a database that this process does not belong to."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
            try:
                if not _is_current():
                    _migrate()
                _check_secret_key()
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
    except (DatabaseError, MigrationSchemaMissing) as error:
        raise StartupError(
            f"Cannot set up the database: {str(error).strip()}\n"
            "Agency needs a database of its own, owned by the user in DATABASE_URL."
        ) from None
    connection.close()


@contextmanager
def copying(*, inwards: bool) -> Iterator[None]:
    """Backups and restores take turns, and a command that starts during a restore waits for it."""
    with psycopg.connect(**connector_params(), autocommit=True) as holder:
        holder.execute("SET idle_session_timeout = 0")
        for lock in (_COPY_LOCK, _MIGRATION_LOCK) if inwards else (_COPY_LOCK,):
            holder.execute("SELECT pg_advisory_lock(%s)", [lock])
        yield


def holds_a_site() -> bool:
    """Whether any release of Agency has set this database up."""
    return Site._meta.db_table in connection.introspection.table_names()


def key_digest() -> str:
    """What the database keeps of the secret key."""
    return salted_hmac("agency.site", "", algorithm="sha256").hexdigest()


def _check_secret_key() -> None:
    digest = key_digest()
    sites = Site.objects.only("key_digest")  # Before an upgrade, other columns may be missing.
    if sites.get_or_create(pk=1, defaults={"key_digest": digest})[0].key_digest != digest:
        raise StartupError(
            "This secret key is not the one that the database was set up with. Set "
            "AGENCY_SECRET_KEY to the first machine's key, which is the file secret_key in its "
            "AGENCY_HOME. If it is lost, see `agency restore --help`."
        )


def _reach_database() -> None:
    """The pool would retry for half a minute, and then hide the cause."""
    try:
        psycopg.connect(**{"connect_timeout": 10, **connector_params()}).close()
    except (psycopg.Error, ImproperlyConfigured, UnicodeError) as error:
        cause = str(error).strip()
        raise StartupError(f"Cannot reach the database. Check DATABASE_URL.\n{cause}") from None


def _is_current() -> bool:
    """By the migrations' names alone. Django's own answer imports them all."""
    on_disk = {
        (app.label, file.stem)
        for app in apps.get_app_configs()
        for file in Path(app.path).glob("migrations/[!_~]*.py")
    }
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass('django_migrations')")
        if cursor.fetchone() == (None,):
            return False
        cursor.execute("SELECT app, name FROM django_migrations")
        return set(cursor.fetchall()) == on_disk


def refuse_newer(applied: Collection[tuple[str, str]]) -> None:
    """Data that has been through a migration which this release does not have."""
    known = MigrationLoader(None).disk_migrations
    replaced = {key for migration in known.values() for key in migration.replaces}
    if unknown := {*applied} - known.keys() - replaced:
        raise StartupError(
            "This Agency is older than its database, which has the migration "
            f"{'.'.join(min(unknown))}. Upgrade Agency on this machine."
        )


def _migrate() -> None:
    executor = MigrationExecutor(connection)
    loader = executor.loader
    refuse_newer(loader.applied_migrations)
    if executor.migration_plan(loader.graph.leaf_nodes()):
        if holds_a_site():
            _check_secret_key()  # A process that is refused must not upgrade the others' database.
        call_command("migrate", verbosity=0, skip_checks=True)
