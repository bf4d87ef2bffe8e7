from django.db import models

from projects.models import Project
from runs.models.run import Run


class StartKey(models.Model):
    """The `Idempotency-Key` that a run was started with."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    author = models.CharField(max_length=150)
    key = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, help_text="Of all that was asked.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "author", "key"], name="start_key_once")
        ]
