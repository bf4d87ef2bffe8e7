"""The lock under which the site's endpoints, roles and web settings change."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from projects.models import Site


@contextmanager
def site_locked() -> Iterator[Site]:
    """A transaction. It yields the site's settings as they are now."""
    with transaction.atomic():
        yield Site.objects.select_for_update().get()
