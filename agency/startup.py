"""What every command does before its own work."""

import psycopg
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.crypto import salted_hmac
from procrastinate.contrib.django.utils import connector_params

from agency.home import StartupError
from projects.models import Site
from runs.operations.endpoints import endpoint_from_environment, make_default

_MIGRATION_LOCK = 0x4167656E6379


def prepare_database() -> None:
    """Bring the schema up to date, and refuse a database that this process does not belong to."""
    _reach_database()
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            _migrate()
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
    digest = salted_hmac("agency.site", "", algorithm="sha256").hexdigest()
    if Site.objects.get_or_create(pk=1, defaults={"key_digest": digest})[0].key_digest != digest:
        raise StartupError(
            "This secret key is not the one that the database was set up with. Set "
            "AGENCY_SECRET_KEY to the first machine's key, which is the file secret_key in its "
            "AGENCY_HOME."
        )
    connection.close()


def _reach_database() -> None:
    """The pool would retry for half a minute, and then hide the cause."""
    try:
        psycopg.connect(**{"connect_timeout": 10, **connector_params()}).close()
    except psycopg.OperationalError as error:
        raise StartupError(f"Cannot reach the database. Check DATABASE_URL.\n{error}") from None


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
        call_command("migrate", verbosity=0, skip_checks=True)


def adopt_endpoint() -> None:
    """The endpoint in a server's or a worker's settings becomes the site's default."""
    if endpoint := endpoint_from_environment():
        make_default(endpoint)
    connection.close()
