"""The only place that starts a role's command."""

from runs.sandbox.sandbox import Sandbox
from runs.sandbox.values import Limits, Outcome, Provisions, SandboxError

__all__ = ["Limits", "Outcome", "Provisions", "Sandbox", "SandboxError"]
