from django.db import models


class Endpoint(models.Model):
    """A model at an address. It is a row so that workers need no settings of their own."""

    class Kind(models.TextChoices):
        CHAT = "chat"
        RECORDED = "recorded"

    kind = models.CharField(max_length=12, choices=Kind)
    base_url = models.CharField(max_length=500, blank=True)
    model = models.CharField(max_length=200)
    sealed_key = models.TextField(blank=True)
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
