from django.db import models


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
    window = models.PositiveIntegerField(null=True, help_text="Tokens, prompt and reply together.")
    max_output = models.PositiveIntegerField(null=True, help_text="Tokens in one reply.")
    max_in_flight = models.PositiveIntegerField(null=True, help_text="Calls at once.")
    is_default = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["base_url", "model"], name="endpoint_once"),
            models.UniqueConstraint(
                fields=["is_default"], condition=models.Q(is_default=True), name="one_default"
            ),
        ]

    @property
    def recorded(self) -> bool:
        return self.kind == self.Kind.RECORDED
