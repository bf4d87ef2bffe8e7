"""The site's audit trail and each project's, and the rows that their events cover."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, ClassVar

from django.db import models

from projects.audit.canonical import BODY, digest, stamp
from projects.audit.guard import AppendOnly


class ActorType(models.TextChoices):
    PERSON = "person"
    TOKEN = "token"  # A person's program.
    OPERATOR = "operator"  # Whoever has the server's terminal.
    STRANGER = "stranger"  # Somebody who has not signed in.
    ROLE = "role"
    SYSTEM = "system"  # The product's own code, such as the gate.


class Trail(models.Model):
    """The owner of a trail. Its row holds the trail's end, so that appending reads no event."""

    last_event = models.PositiveBigIntegerField(default=0)
    last_hash = models.CharField(max_length=64, default="")

    class Meta:
        abstract = True


class TrailEvent(models.Model):
    """Numbers count up from 1 in each trail, with no gaps. Only `projects.events` writes these."""

    number = models.PositiveBigIntegerField()
    kind = models.CharField(max_length=40)
    actor = models.CharField(max_length=150)
    actor_type = models.CharField(max_length=10, choices=ActorType, default=ActorType.SYSTEM)
    token = models.CharField(max_length=100, blank=True, help_text="The name of the actor's token.")
    door = models.CharField(max_length=10)
    run_id = models.UUIDField(null=True)
    data = models.JSONField()
    covers = models.JSONField(default=dict, help_text="The digest of each row that it vouches for.")
    hash = models.CharField(max_length=64, default="")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @property
    def who(self) -> str:
        """Only a user's name is shown with an @ before it, so none can pass for a role."""
        is_user = self.actor_type in (ActorType.PERSON, ActorType.TOKEN)
        return f"@{self.actor}" if is_user else self.actor

    def exported(self) -> dict[str, Any]:
        """All that its hash is made from, and the hash."""
        body = {name: getattr(self, name) for name in BODY}
        place = {"number": self.number, "created_at": stamp(self.created_at)}
        return place | body | {"run_id": self.run_id and str(self.run_id), "hash": self.hash}


class Covered(models.Model):
    """A row that the event of its creation vouches for. Its `COVERED` fields never change."""

    COVERED: ClassVar[tuple[str, ...]]
    PROJECT: ClassVar[str] = "project"  # The lookup that leads to its project.

    class Meta:
        abstract = True

    def reference(self) -> str:
        """Such as "entry:12:3"."""
        key = self.pk if isinstance(self.pk, tuple) else [self.pk]
        return ":".join(map(str, [self._meta.model_name, *key]))

    def fingerprint(self) -> str:
        return digest({name: self._stored(name) for name in self.COVERED})

    def git_objects(self) -> Iterable[str]:
        """The ids that it names. Each is a hash of its object, so the object is covered too."""
        return ()

    def _stored(self, name: str) -> object:
        value = getattr(self, name)
        field = self._meta.get_field(name)
        if value is not None and isinstance(field, models.DecimalField):  # As Postgres rounds it.
            unit = Decimal(1).scaleb(-field.decimal_places)
            return f"{Decimal(value).quantize(unit, ROUND_HALF_UP):f}"
        return value


class Event(TrailEvent):
    """One row of a project's audit trail."""

    project = models.ForeignKey("Project", models.CASCADE, related_name="events", db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="number_once"),
            AppendOnly(name="events_stay", owner="project"),
        ]
        indexes = [models.Index(fields=["run_id", "number"], name="events_of_run")]


class SiteEvent(TrailEvent):
    """One row of the site's own trail: an act that belongs to no project."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["number"], name="site_number_once"),
            AppendOnly(name="site_events_stay"),
        ]
