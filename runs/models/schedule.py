from django.db import models

from projects.models import Project, User


class Schedule(models.Model):
    """A request that repeats."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="schedules")
    request = models.TextField()
    cron = models.CharField(max_length=100)
    time_zone = models.CharField(max_length=64)
    author = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    next_due = models.DateTimeField(db_index=True)
