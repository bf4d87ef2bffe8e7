"""The commands that a project's work is held to, and what they run with."""

from django.db import models
from django.db.models.functions import MD5

from projects.models.project import Project


class Check(models.Model):
    """A standing check: every later run must keep it passing."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="checks")
    command = models.TextField()
    expect = models.TextField(blank=True)
    seconds = models.PositiveIntegerField(null=True, help_text="Its own time limit, if any.")
    by_person = models.BooleanField(help_text="No role can drop it.")
    run_id = models.UUIDField(null=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint("project", MD5("command"), name="command_once")]


class Proposal(models.Model):
    """The test command that was found in a project's files, and what it did when tried."""

    class Status(models.TextChoices):
        TRYING = "trying"
        PASSED = "passed"
        FAILED = "failed"

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    command = models.TextField()
    tree = models.CharField(max_length=40)
    status = models.CharField(max_length=10, choices=Status, default=Status.TRYING)
    exit_code = models.IntegerField(null=True)
    seconds = models.FloatField(null=True)
    output = models.TextField(blank=True)
    answered = models.BooleanField(default=False, help_text="Accepted or declined.")
    job_id = models.BigIntegerField(null=True)
    crashes = models.PositiveSmallIntegerField(default=0)


class CommandEnvironment(models.Model):
    """What an owner gives each of a project's commands."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    sealed = models.JSONField(default=dict, help_text="Each variable's sealed value, by name.")
    setup = models.TextField(blank=True)

    @property
    def names(self) -> list[str]:
        return sorted(self.sealed)
