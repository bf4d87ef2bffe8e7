"""The project, which nearly every other row belongs to."""

from django.db import models

from projects.budget import TOKENS, USD, Budget
from projects.models.trail import Trail

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


class Budgeted(models.Model):
    """A run with its budget, or a project with the one that its runs get."""

    budget_unit = models.CharField(
        max_length=6, choices=[(TOKENS, TOKENS), (USD, USD)], default=TOKENS
    )
    budget_amount = models.DecimalField(max_digits=19, decimal_places=6, default=5_000_000)

    class Meta:
        abstract = True

    @property
    def budget(self) -> Budget:
        return Budget(self.budget_unit, self.budget_amount)


class Project(Budgeted, Trail):
    class ResultApproval(models.TextChoices):
        NEVER = "never", "Never"
        UNVERIFIED = "unverified", "When it is not verified"
        ALWAYS = "always", "Always"

    name = models.CharField(max_length=100)
    slug = models.SlugField(max_length=120, unique=True, allow_unicode=True)
    # Made in the terminal, or its last owner was deactivated: every administrator owns it.
    for_administrators = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    head = models.CharField(max_length=40, blank=True, help_text="The accepted commit, if any.")
    tree = models.CharField(max_length=40, default=EMPTY_TREE, help_text="The head's files.")
    web_access = models.BooleanField(default=True)
    has_imported = models.BooleanField(default=False, help_text="Code has come from outside.")
    has_upstream = models.BooleanField(default=False, help_text="So that no run has to ask.")
    approve_plan = models.BooleanField(default=False)
    approve_result = models.CharField(
        max_length=10, choices=ResultApproval, default=ResultApproval.NEVER
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name
