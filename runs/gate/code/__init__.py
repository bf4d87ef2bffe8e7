"""Finds the code that a task changed, and breaks it on purpose for the gate's controls."""

from runs.gate.code.changes import changed_units
from runs.gate.code.units import Unit, hollow_all

__all__ = ["Unit", "changed_units", "hollow_all"]
