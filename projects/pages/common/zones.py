"""The viewer's time zone, which the page's script reports in a cookie."""

from functools import cache
from zoneinfo import available_timezones

from django.db import connection
from django.http import HttpRequest


def zone_of(request: HttpRequest) -> str:
    name = request.COOKIES.get("zone")
    return name if name and name in _known() else "UTC"


@cache
def _known() -> set[str]:
    """Postgres groups by day too, and has a list of its own."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM pg_timezone_names")
        return {name for (name,) in cursor.fetchall()} & available_timezones()
