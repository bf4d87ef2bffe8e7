"""What every command does before its own work."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.db.migrations.exceptions import MigrationSchemaMissing
from django.db.migrations.executor import MigrationExecutor
from django.utils.crypto import salted_hmac
from procrastinate.contrib.django.utils import connector_params

from agency import postgres
from agency.home import StartupError
from projects.models import Site
from runs.operations.endpoints import default_endpoint
from runs.operations.environment import endpoint_from_environment

_MIGRATION_LOCK = 0x4167656E6379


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


def _check_secret_key() -> None:
    digest = salted_hmac("agency.site", "", algorithm="sha256").hexdigest()
    sites = Site.objects.only("key_digest")  # Before an upgrade, other columns may be missing.
    if sites.get_or_create(pk=1, defaults={"key_digest": digest})[0].key_digest != digest:
        raise StartupError(
            "This secret key is not the one that the database was set up with. Set "
            "AGENCY_SECRET_KEY to the first machine's key, which is the file secret_key in its "
            "AGENCY_HOME."
        )


def _reach_database() -> None:
    """The pool would retry for half a minute, and then hide the cause."""
    try:
        psycopg.connect(**{"connect_timeout": 10, **connector_params()}).close()
    except (psycopg.Error, ImproperlyConfigured, UnicodeError) as error:
        cause = str(error).strip()
        raise StartupError(f"Cannot reach the database. Check DATABASE_URL.\n{cause}") from None


def _migrate() -> None:
    executor = MigrationExecutor(connection)
    loader = executor.loader
    replaced = {key for migration in loader.disk_migrations.values() for key in migration.replaces}
    if unknown := loader.applied_migrations.keys() - loader.disk_migrations.keys() - replaced:
        raise StartupError(
            "This Agency is older than its database, which has the migration "
            f"{'.'.join(min(unknown))}. Upgrade Agency on this machine."
        )
    if executor.migration_plan(loader.graph.leaf_nodes()):
        if Site._meta.db_table in connection.introspection.table_names():
            _check_secret_key()  # A process that is refused must not upgrade the others' database.
        call_command("migrate", verbosity=0, skip_checks=True)


def endpoint_gap() -> str:
    """What is missing, if the settings name only half of an endpoint."""
    access = [name for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL") if getattr(settings, name)]
    if access and not settings.AGENCY_MODEL:
        return f"{access[0]} is set but not used, because AGENCY_MODEL does not name a model."
    if settings.AGENCY_MODEL and not access:
        return "AGENCY_MODEL is set but not used: it needs OPENAI_API_KEY or OPENAI_BASE_URL too."
    return ""


def warn_of_half_endpoint() -> None:
    """Not a refusal: many shells hold a key that is meant for other programs."""
    if gap := endpoint_gap():
        print(gap, file=sys.stderr, flush=True)


def adopt_endpoint() -> None:
    """The endpoint in a server's or a worker's settings is the default, unless one was chosen."""
    warn_of_half_endpoint()
    endpoint = endpoint_from_environment(for_site=True)
    if endpoint and not endpoint.is_default:
        print(
            f"The default endpoint stays {default_endpoint().name!r}, which an administrator "
            f"chose. The one in the settings is stored as {endpoint.name!r}: see /endpoints/.",
            file=sys.stderr,
            flush=True,
        )
    connection.close()
