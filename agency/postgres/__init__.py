"""The private Postgres cluster that serves when `DATABASE_URL` is not set."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from agency.postgres.cluster import Cluster
from agency.postgres.sharing import using


def database_url() -> str:
    """Where the database is. This starts nothing."""
    return os.environ.get("DATABASE_URL") or Cluster.at_home().url()


@contextmanager
def running() -> Iterator[None]:
    """Keep the database up. The last process to leave this block stops the private cluster."""
    if os.environ.get("DATABASE_URL"):
        yield
    else:
        # These were meant for another server, and `PGHOSTADDR` would even lead to it.
        for name in [name for name in os.environ if name.startswith("PG")]:
            del os.environ[name]
        with using(Cluster.at_home()):
            yield
