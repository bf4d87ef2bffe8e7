"""What a worker holds while it carries a run: the claim, a shell and folders for commands."""

from runs.stretch.stretch import Machine, Stretch
from runs.stretch.together import together

__all__ = ["Machine", "Stretch", "together"]
