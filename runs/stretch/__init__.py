"""What a worker holds while it carries a run: the claim, a shell and folders for commands."""

from runs.stretch.side_by_side import together
from runs.stretch.stretch import Machine, Stretch

__all__ = ["Machine", "Stretch", "together"]
