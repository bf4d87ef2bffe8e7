from django.db import models

from runs.models.run import Run


class Push(models.Model):
    """A run's revision on its way to a branch of its own at the project's upstream."""

    class Status(models.TextChoices):
        PENDING = "pending"
        NEEDS_CONSENT = "needs_consent"
        PUSHED = "pushed"
        FAILED = "failed"

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="push")
    branch = models.CharField(max_length=100)
    status = models.CharField(max_length=15, choices=Status, default=Status.PENDING, db_index=True)
    job_id = models.BigIntegerField(null=True, help_text="The claim: only this job may write.")
    crashes = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    url = models.CharField(max_length=500, blank=True, help_text="Where it was last to go.")
    attachments = models.JSONField(default=list, help_text="The paths that it would carry there.")
    consented_by = models.CharField(max_length=150, blank=True, help_text="To those, going there.")
    compare_url = models.TextField(blank=True)
