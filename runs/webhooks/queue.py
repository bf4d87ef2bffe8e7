"""Queueing a message for each webhook that wants to hear of a run's event."""

import json
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet

from projects.models import Project
from projects.sql.prepared import prepared
from runs.models import Run, Webhook, WebhookDelivery

KEPT = timedelta(days=30)
_TEXTS = ("waiting_for", "question", "assurance", "reason_code", "reason", "reply", "revision")


def announce(project: Project, run: Run, kind: Webhook.Kind) -> None:
    """Queue the run's latest event of this kind, in the transaction that recorded it."""
    webhooks = [webhook for webhook in _active(project=project.pk) if kind in webhook.events]
    if not webhooks:
        return
    event = project.events.filter(run_id=run.pk, kind=kind).latest("number")
    now, proof = event.created_at, run.proven
    data = {
        "id": str(run.pk),
        "number": run.number,
        "project": project.slug,
        "status": run.status,
        "provisional": run.unreviewed or None,
        **{name: getattr(run, name) or None for name in _TEXTS},
        "not_proven": proof.not_proven,
        "warnings": proof.warnings,
        "metadata": run.metadata,
        "url": settings.AGENCY_URL + run.get_absolute_url(),
    }
    message = {"type": kind, "timestamp": now.isoformat(), "event": event.number, "data": data}
    WebhookDelivery.objects.bulk_create(
        WebhookDelivery(webhook=webhook, run=run, kind=kind, body=json.dumps(message), due_at=now)
        for webhook in webhooks
    )
    settled = WebhookDelivery.objects.filter(webhook__in=webhooks, due_at=None)
    settled.filter(created_at__lt=now - KEPT).delete()


@prepared
def _active(*, project: int) -> QuerySet[Webhook]:
    return Webhook.objects.filter(project=project, active=True)
