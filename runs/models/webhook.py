from uuid import uuid4

from django.db import models

from projects.models import Project
from runs.models.run import Run


class Webhook(models.Model):
    """An address that is told of a project's results, and of its runs that wait."""

    class Kind(models.TextChoices):
        PROVISIONAL = "run.provisional", "A run has a draft, which is not yet reviewed"
        WAITING = "run.waiting", "A run waits for a person"
        ENDED = "run.ended", "A run has ended"

    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=1000)
    events = models.JSONField(help_text="The kinds that it is told of.")
    active = models.BooleanField(default=True, help_text="While false, nothing is queued or sent.")
    sealed_secret = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)


class WebhookDelivery(models.Model):
    """One event on its way to one webhook."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=20, choices=Webhook.Kind)
    message_id = models.UUIDField(default=uuid4, help_text="Sent as `webhook-id`.")
    body = models.TextField()
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    due_at = models.DateTimeField(null=True, help_text="When it is tried next, if it is pending.")
    failures = models.PositiveSmallIntegerField(default=0, help_text="Since it was last queued.")
    attempts = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "delivery"
        indexes = [
            models.Index(
                fields=["due_at"], condition=models.Q(due_at__isnull=False), name="deliveries_due"
            )
        ]
