"""Whether the site can do its work, for a load balancer or a monitor."""

from concurrent.futures import ThreadPoolExecutor

from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from runs.jobs.recovery import live_workers

PATIENCE = 1.5
# The pool waits half a minute for a database that is away. One thread does that waiting, so
# probes answer in time and cannot pile up.
_prober = ThreadPoolExecutor(1, "health")


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    probe = _prober.submit(_has_worker)
    try:
        database, worker = "ok", "ok" if probe.result(PATIENCE) else "down"
    except (Error, TimeoutError):
        probe.cancel()
        database, worker = "down", "unknown"
    status = 200 if worker == "ok" else 503
    return JsonResponse({"database": database, "worker": worker}, status=status)


def _has_worker() -> bool:
    try:
        return live_workers().exists()
    finally:
        connection.close()
