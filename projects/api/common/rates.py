"""How often a token may call. Each web process counts for itself, so counting costs no query."""

import threading
import time
from math import ceil

from django.conf import settings

from projects.errors import Throttled

_SWEEP_ABOVE = 10_000
_lock = threading.Lock()
# By token: when its allowance is whole again. Each request puts that off by its share of a minute.
_whole_at: dict[int, float] = {}


def count_request(token_id: int) -> None:
    if not (rate := settings.AGENCY_API_RATE):
        return
    with _lock:
        now = time.monotonic()
        if len(_whole_at) > _SWEEP_ABOVE:
            for idle in [token for token, at in _whole_at.items() if at < now]:
                del _whole_at[idle]
        ahead = max(_whole_at.get(token_id, now) - now, 0) + 60 / rate
        if ahead > 60:
            raise Throttled(f"A token may make {rate:,} requests a minute.", ceil(ahead - 60))
        _whole_at[token_id] = now + ahead
