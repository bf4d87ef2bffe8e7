"""Which deliveries are due, and what an attempt makes of one.

A worker claims a delivery by moving `due_at` past the end of its attempt. So one that a dead
worker held simply comes due again.
"""

import random
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from projects.access import ENGINE, locked
from projects.events import record
from projects.sql.statements import query
from runs.models import WebhookDelivery
from runs.operations.webhooks import host_of

PAUSES = (2, 10, 60, 300, 1800, 2 * 3600, 5 * 3600, 10 * 3600, 24 * 3600)
_LOGGED = 30
_GONE = 410
Status = WebhookDelivery.Status


@dataclass(frozen=True)
class Outcome:
    status_code: int | None = None
    error: str | None = None
    retry_after: int = 0


def claim(busy: Collection[int], most: int) -> list[WebhookDelivery]:
    """The oldest due delivery of each webhook that is not `busy`."""
    if not query(
        "SELECT 1 FROM runs_webhookdelivery WHERE due_at <= statement_timestamp() LIMIT 1"
    ):
        return []  # As it nearly always is, and this is asked twice a second.
    due = WebhookDelivery.objects.filter(due_at__lte=Now(), webhook__active=True)
    firsts = due.exclude(webhook__in=busy).order_by("webhook", "id").distinct("webhook")
    # Longest overdue first, or the newest webhooks would never get their turn.
    found = sorted(firsts.values_list("due_at", "pk"))[:most]
    hold = timedelta(seconds=settings.AGENCY_WEBHOOK_SECONDS + settings.AGENCY_WORKER_TIMEOUT)
    won = [pk for at, pk in found if due.filter(pk=pk, due_at=at).update(due_at=Now() + hold)]
    return list(WebhookDelivery.objects.filter(pk__in=won).select_related("webhook"))


def release(claimed: WebhookDelivery) -> None:
    _held(claimed).update(due_at=Now())


def settle(claimed: WebhookDelivery, outcome: Outcome, seconds: float) -> None:
    webhook = claimed.webhook
    with locked(webhook.project_id) as project:
        if (row := WebhookDelivery.objects.filter(pk=claimed.pk).first()) is None:
            return
        attempt = {
            "at": timezone.now().isoformat(),
            "status_code": outcome.status_code,
            "error": outcome.error,
            "seconds": round(seconds, 3),
        }
        row.attempts = [*row.attempts, attempt][-_LOGGED:]
        row.save(update_fields=["attempts"])
        held, failures, host = _held(claimed), row.failures + 1, host_of(webhook)
        if outcome.error is None:
            held.update(status=Status.DELIVERED, due_at=None)
        elif outcome.status_code != _GONE and row.failures < len(PAUSES):
            pause = max(PAUSES[row.failures], min(outcome.retry_after, PAUSES[-1]))
            later = timedelta(seconds=pause * random.uniform(1, 1.2))
            held.update(failures=failures, due_at=Now() + later)
        elif held.update(failures=failures, status=Status.FAILED, due_at=None):
            record(project, ENGINE, "webhook.failed", webhook=webhook.pk, host=host)
        unchanged = project.webhooks.filter(pk=webhook.pk, url=webhook.url, active=True)
        if outcome.status_code == _GONE and unchanged.update(active=False):
            record(project, ENGINE, "webhook.gone", webhook=webhook.pk, host=host)


def _held(claimed: WebhookDelivery) -> QuerySet[WebhookDelivery]:
    """Empty once a resend, or another worker, has taken it."""
    return WebhookDelivery.objects.filter(pk=claimed.pk, due_at=claimed.due_at)
