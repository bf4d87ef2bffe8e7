"""The ways in which work stops short."""

from dataclasses import dataclass
from enum import StrEnum


class Reason(StrEnum):
    """A failed run's `reason_code`. docs/api.md explains each."""

    REWORK_LIMIT = "rework_limit"
    UNPROVEN = "unproven"
    GAVE_UP = "gave_up"
    NO_CHANGE = "no_change"
    INVALID_PLAN = "invalid_plan"
    ROLE_FAILED = "role_failed"
    DEADLINE = "deadline"
    MODEL_ERROR = "model_error"
    BUDGET = "budget"
    NEEDS_PERSON = "needs_person"
    SANDBOX_ERROR = "sandbox_error"
    UPSTREAM_CONFLICT = "upstream_conflict"
    CRASHED = "crashed"


@dataclass
class Failed(Exception):
    """The work cannot go on. It ends the envelope, and the run if no other role takes over."""

    code: Reason
    reason: str


@dataclass
class Rejected(Exception):
    """The work goes back to its producer. `code` is how the run ends if no rework is left."""

    by: str
    findings: str
    code: Reason = Reason.REWORK_LIMIT


class Pause(Exception):
    """The run must wait for a person. Calls in flight finish, and no new one starts."""


class OverBudget(Pause):
    """The run has spent its budget."""


@dataclass
class Question(Pause):
    """A role needs a person's answer. `asked_at` names the step that resumes with it."""

    text: str
    asked_at: str
