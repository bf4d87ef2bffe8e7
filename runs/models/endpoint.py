from typing import Any

from django.db import models
from django.db.models import Q

from projects.secrets import unseal

_PRICE: dict[str, Any] = {
    "max_digits": 12,
    "decimal_places": 6,
    "help_text": "US dollars for a million tokens.",
}


class Endpoint(models.Model):
    """A model at an address. It is a row so that workers need no settings of their own."""

    class Kind(models.TextChoices):
        """How it is talked to. Blank until a test, or its first use, has found out."""

        CHAT = "chat"
        RESPONSES = "responses"
        SCHEMA = "schema"
        RECORDED = "recorded"

    name = models.CharField(max_length=100, default="")
    provider = models.CharField(max_length=20, blank=True, help_text="A row of runs.llm.providers.")
    kind = models.CharField(max_length=12, choices=Kind, blank=True)
    base_url = models.CharField(max_length=500, blank=True)
    model = models.CharField(max_length=200)
    sealed_key = models.TextField(blank=True)
    environment_key = models.TextField(
        blank=True, help_text="If settings named it: the key that they last gave, sealed."
    )

    window = models.PositiveIntegerField(null=True, help_text="Tokens, prompt and reply together.")
    own_window = models.BooleanField(default=False, help_text="A person set it; no test does.")
    max_output = models.PositiveIntegerField(null=True, help_text="Tokens in one reply.")
    max_in_flight = models.PositiveIntegerField(null=True, help_text="Calls at once.")
    input_price = models.DecimalField(null=True, **_PRICE)
    cached_price = models.DecimalField(null=True, **_PRICE)
    output_price = models.DecimalField(null=True, **_PRICE)

    is_default = models.BooleanField(default=False)
    is_chosen = models.BooleanField(default=False, help_text="No setting displaces this default.")
    is_lighter = models.BooleanField(default=False, help_text="It takes over at 80% of a budget.")
    deleted = models.BooleanField(default=False, help_text="The row stays, for past runs.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["name"], condition=Q(deleted=False) & ~Q(name=""), name="endpoint_once"
            ),
            models.UniqueConstraint(
                fields=["kind"], condition=Q(kind="recorded"), name="one_recording"
            ),
            models.UniqueConstraint(
                fields=["is_default"], condition=Q(is_default=True), name="one_default"
            ),
            models.UniqueConstraint(
                fields=["is_lighter"], condition=Q(is_lighter=True), name="one_lighter"
            ),
        ]

    @classmethod
    def usable(cls) -> "models.QuerySet[Endpoint]":
        """Those that administrators see and roles can name."""
        return cls.objects.filter(deleted=False).exclude(kind=cls.Kind.RECORDED)

    @property
    def recorded(self) -> bool:
        return self.kind == self.Kind.RECORDED

    @property
    def place(self) -> tuple[str, str]:
        return self.base_url, self.model

    @property
    def from_environment(self) -> bool:
        return bool(self.environment_key)

    @property
    def key(self) -> str:
        return unseal(self.sealed_key) if self.sealed_key else ""

    @property
    def has_key(self) -> bool:
        return bool(self.key)
