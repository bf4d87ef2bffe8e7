"""Carrying a run from its request to its end. Start at `orchestrator`."""
