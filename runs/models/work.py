"""The record of a run's work: its plan, envelopes, journal and evidence."""

from uuid import UUID

from django.db import models
from django.utils import timezone

from projects.models import Covered
from projects.sql.prepared import prepared
from runs.models.endpoint import Endpoint
from runs.models.run import Run


class Task(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending"
        WORKING = "working"
        ACCEPTED = "accepted"

    run = models.ForeignKey(Run, models.CASCADE, related_name="tasks", db_index=False)
    number = models.PositiveSmallIntegerField()
    intent = models.CharField(max_length=50)
    goal = models.TextField()
    depends_on = models.JSONField(default=list)
    reviews = models.PositiveSmallIntegerField(null=True)
    refactor = models.BooleanField(default=False)
    produces = models.BooleanField()

    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    attempt = models.PositiveSmallIntegerField(default=1)
    reworks = models.PositiveSmallIntegerField(default=0, help_text="Send-backs do not count.")
    base = models.CharField(max_length=40, blank=True, help_text="The files without its work.")
    draft = models.CharField(max_length=40, blank=True, help_text="The files with its work.")
    sender = models.CharField(max_length=50, default="scheduler", help_text="Who last sent it.")
    findings = models.TextField(blank=True, help_text="Why it was last returned.")
    producers = models.JSONField(default=list, help_text="Who has worked on it, the latest last.")
    last_intent = models.CharField(max_length=50, blank=True, help_text="Where its chain ended.")
    delivery = models.JSONField(default=dict)
    handoff = models.TextField(blank=True)
    proof = models.JSONField(default=dict)
    accepted_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="task_once")]


@prepared
def plan_of(*, run: UUID) -> models.QuerySet[Task]:
    return Task.objects.filter(run=run)


class Envelope(models.Model):
    class Status(models.TextChoices):
        OPEN = "open"
        DONE = "done"
        FAILED = "failed"

    run = models.ForeignKey(Run, models.CASCADE, related_name="envelopes", db_index=False)
    # Its place in the run: a worker that takes the run over finds it here and does not repeat it.
    task_number = models.PositiveSmallIntegerField(help_text="0 for the scheduler's.")
    attempt = models.PositiveSmallIntegerField()
    turn = models.PositiveSmallIntegerField()
    helps = models.CharField(max_length=50, blank=True, help_text="The step that asked for help.")
    role = models.CharField(max_length=50)

    sender = models.CharField(max_length=50)
    intent = models.CharField(max_length=50)
    payload = models.JSONField()
    provenance = models.JSONField()
    deadline = models.PositiveIntegerField(help_text="Seconds of work, without waiting.")

    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    tree = models.CharField(max_length=40, help_text="The files as the role has left them.")
    closed_with = models.CharField(max_length=20, blank=True, help_text="A tool, or a reason code.")
    result = models.JSONField(default=dict)
    handoff = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["run", "task_number", "attempt", "turn", "helps", "role"],
                name="envelope_once",
            )
        ]


class Entry(Covered):
    """One step of the journal. The step of a model call also carries what the call cost."""

    PROJECT = "envelope__run__project"
    COVERED = (
        *("step", "seconds", "created_at", "model", "endpoint_id", "failed", "cost"),
        *("input_tokens", "cached_tokens", "output_tokens", "estimated"),
    )

    pk = models.CompositePrimaryKey("envelope", "position")
    envelope = models.ForeignKey(Envelope, models.CASCADE, related_name="entries", db_index=False)
    position = models.PositiveIntegerField()
    step = models.JSONField()
    seconds = models.FloatField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    model = models.CharField(max_length=200, blank=True)
    input_tokens = models.PositiveIntegerField(default=0)
    cached_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    estimated = models.BooleanField(default=False)
    failed = models.BooleanField(default=False)
    cost = models.DecimalField(max_digits=20, decimal_places=10, null=True, help_text="US dollars.")
    # Endpoints are never removed, and a constraint would make every call lock the same row.
    endpoint = models.ForeignKey(
        Endpoint, models.DO_NOTHING, "+", null=True, db_index=False, db_constraint=False
    )

    class Meta:
        ordering = ["position"]
        verbose_name = "journal entry"


class Evidence(Covered):
    """One check that the gate ran, and what it saw."""

    PROJECT = "run__project"
    COVERED = (
        *("run_id", "task_number", "attempt", "purpose", "control", "command", "expect", "tree"),
        *("key", "passed", "flaky", "reused", "exit_code", "stopped_by", "output", "seconds"),
        "screenshots",
    )

    class Purpose(models.TextChoices):
        STANDING = "standing", "Standing check, with its earlier tests"
        REVIEW = "review", "Reviewer's check"
        REQUEST = "request", "Check that came with the request"
        KEPT = "kept", "Kept check, with the new tests"
        BEFORE = "before", "The same check before this run"
        CONTROL = "control", "On a copy that is broken on purpose"

    run = models.ForeignKey(Run, models.CASCADE, related_name="evidence")
    task_number = models.PositiveSmallIntegerField()
    attempt = models.PositiveSmallIntegerField()
    purpose = models.CharField(max_length=10, choices=Purpose)
    control = models.TextField(blank=True, help_text="What was broken, and how.")
    command = models.TextField()
    expect = models.TextField(blank=True)
    tree = models.CharField(max_length=40)
    key = models.UUIDField(db_index=True, help_text="A hash of files, command and environment.")

    passed = models.BooleanField()
    flaky = models.BooleanField(default=False)
    reused = models.BooleanField(default=False)
    exit_code = models.IntegerField(null=True)
    stopped_by = models.CharField(max_length=10, blank=True)
    output = models.TextField(blank=True)
    seconds = models.FloatField()
    screenshots = models.JSONField(default=dict, help_text="Git blob ids, by file name.")

    class Meta:
        ordering = ["id"]
        verbose_name = "piece of evidence"

    def git_objects(self) -> list[str]:
        return [self.tree, *self.screenshots.values()]
