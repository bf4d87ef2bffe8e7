import uuid
from typing import TYPE_CHECKING

from django.db import models

from projects.models import Budgeted, Covered, Lineup, Project
from runs.models.endpoint import Endpoint
from runs.models.schedule import Schedule
from runs.protocol.endings import Reason

if TYPE_CHECKING:
    from runs.protocol.proof import Proof


class Run(Budgeted, Covered):
    COVERED = (
        *("number", "author", "request", "checks", "intent", "inputs", "attachments", "schema"),
        *("metadata", "earlier"),
    )

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        WAITING = "waiting"
        DELIVERED = "delivered"
        ANSWERED = "answered"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class WaitingFor(models.TextChoices):
        ANSWER = "answer"
        PLAN = "plan"
        RESULT = "result"
        BUDGET = "budget"

    ACTIVE = (Status.RUNNING, Status.WAITING)
    UNFINISHED = (Status.QUEUED, *ACTIVE)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    project = models.ForeignKey(Project, models.CASCADE, related_name="runs", db_index=False)
    number = models.PositiveIntegerField()

    # What was asked.
    author = models.CharField(max_length=150)
    request = models.TextField()
    checks = models.JSONField(default=list)
    intent = models.CharField(max_length=50, blank=True)
    inputs = models.JSONField(default=dict)
    attachments = models.JSONField(default=list, help_text="Paths under inputs/.")
    schema = models.JSONField(default=dict, help_text="A JSON Schema for the delivered data.")
    metadata = models.JSONField(default=dict)
    unattended = models.BooleanField(default=False)
    continues = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    earlier = models.TextField(blank=True, help_text="What the run that it continues was asked.")
    schedule = models.ForeignKey(Schedule, models.SET_NULL, null=True, related_name="runs")
    endpoint = models.ForeignKey(Endpoint, models.PROTECT, related_name="+")

    # Where it stands.
    lineup = models.ForeignKey(Lineup, models.PROTECT, null=True, related_name="+", db_index=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    waiting_for = models.CharField(max_length=10, choices=WaitingFor, blank=True)
    question = models.TextField(blank=True)
    asked_at = models.CharField(max_length=50, blank=True, help_text="The step that asked it.")
    job_id = models.BigIntegerField(null=True, help_text="The claim: only this job may write.")
    crashes = models.PositiveSmallIntegerField(default=0, help_text="Since its last progress.")
    base = models.CharField(max_length=40, blank=True, help_text="The head's tree it builds on.")
    merged = models.CharField(max_length=40, blank=True, help_text="That, plus accepted tasks.")
    awaits_upstream = models.BooleanField(default=False, help_text="It has yet to merge from it.")
    upstream_warning = models.TextField(blank=True, help_text="Why it went on without merging.")
    plans = models.PositiveSmallIntegerField(default=0, help_text="Plans that were sent back.")
    rules = models.JSONField(default=list, help_text="New rules, kept if the run succeeds.")
    plan_approved = models.BooleanField(default=False)
    result_approved = models.BooleanField(default=False)
    last_message = models.BigIntegerField(default=0)
    heard = models.BigIntegerField(default=0, help_text="The last message that a role saw.")

    provisional = models.TextField(blank=True, help_text="The latest draft's conclusions.")

    # How it ended.
    reply = models.TextField(blank=True)
    reason_code = models.CharField(max_length=20, blank=True, choices=[(r, r) for r in Reason])
    reason = models.TextField(blank=True)
    assurance = models.CharField(max_length=10, blank=True)
    proof = models.JSONField(default=dict)
    revision = models.CharField(max_length=40, blank=True)
    adopted_by = models.CharField(max_length=150, blank=True)

    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="run_number_once"),
            models.UniqueConstraint(
                fields=["project"],
                condition=models.Q(status__in=["running", "waiting"]),
                name="one_active_run_per_project",
            ),
        ]

    def get_absolute_url(self) -> str:
        return f"/runs/{self.pk}/"

    @property
    def proven(self) -> "Proof":
        from runs.protocol.proof import Proof  # Or every command would pay for importing pydantic.

        return Proof(**self.proof)

    @property
    def ended(self) -> bool:
        return self.status not in self.UNFINISHED

    @property
    def wait_id(self) -> int | None:
        """Tells this wait from the run's others, each of which ends a job of its own."""
        return self.job_id if self.waiting_for else None

    @property
    def unreviewed(self) -> str:
        """The provisional result, until a final one replaces it."""
        return "" if self.ended or self.waiting_for == self.WaitingFor.RESULT else self.provisional

    @property
    def succeeded(self) -> bool:
        return self.status in (self.Status.DELIVERED, self.Status.ANSWERED)


class Message(models.Model):
    """A person's word to a run that has not ended: an answer, a send-back or a remark."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="messages")
    author = models.CharField(max_length=150)
    text = models.TextField()
    question = models.TextField(blank=True)
    asked_at = models.CharField(max_length=50, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        if self.question:
            return f"The person was asked: {self.question}\nThey answered: {self.text}"
        return f"The person adds: {self.text}"
