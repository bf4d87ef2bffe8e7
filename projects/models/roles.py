"""Roles, and what they are told, remember and have read."""

from django.db import models
from django.db.models.functions import Coalesce

from projects.models.project import Project


class StoredRole(models.Model):
    """A role that a person added or edited, for one project or, with none, for the site."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="roles")
    name = models.CharField(max_length=50)
    definition = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Coalesce("project", 0, output_field=models.BigIntegerField()),
                "name",
                name="role_once",
            ),
        ]


class Lineup(models.Model):
    """A registry as it stood when some run started."""

    digest = models.CharField(max_length=64, primary_key=True)
    roles = models.JSONField()


class Rule(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="rules")
    text = models.TextField()
    run_id = models.UUIDField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Memory(models.Model):
    """What one role concluded in one run."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="memories", db_index=False)
    role = models.CharField(max_length=50)
    text = models.TextField()
    accepted = models.BooleanField()
    run_id = models.UUIDField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["project", "role", "-id"], name="latest_memories")]


class Source(models.Model):
    """The text of something that a role has read."""

    class Kind(models.TextChoices):
        PAGE = "page"
        FILE = "file"
        SEARCH = "search"

    project = models.ForeignKey(Project, models.CASCADE, related_name="sources")
    kind = models.CharField(max_length=10, choices=Kind)
    address = models.TextField(blank=True, help_text="A page's address, or a file's path.")
    asked = models.TextField(blank=True, help_text="The address before any redirect.")
    blob = models.CharField(max_length=40, blank=True, help_text="The version of a file.")
    title = models.TextField(blank=True)
    text = models.TextField(blank=True)
    note = models.TextField(blank=True, help_text="What could not be read.")
    readable = models.BooleanField(default=True)
    run_id = models.UUIDField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
