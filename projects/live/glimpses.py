"""Text that a model is still writing. It passes between processes, and is never stored."""

import json
from typing import NamedTuple

from django.db import connection

CHANNEL = "agency_glimpses"
MOST_CHARACTERS = 1200  # A notice holds under 8,000 bytes, and JSON takes up to six for each.


class Glimpse(NamedTuple):
    """Each carries the whole end of the text, so the next one makes up for one that is lost."""

    run: str
    envelope: int
    position: int  # Where the journal will hold the reply.
    text: str

    @classmethod
    def parse(cls, payload: str) -> "Glimpse":
        return cls(*json.loads(payload))


def send_glimpse(glimpse: Glimpse) -> None:
    payload = json.dumps(glimpse, ensure_ascii=False).encode(errors="replace").decode()
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_notify(%s, %s)", [CHANNEL, payload])
