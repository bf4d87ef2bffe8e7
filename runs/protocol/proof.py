"""What the gate has shown about a piece of work, and what it has not."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from runs.protocol.results import Check

Finding = Literal["noticed", "gap", "untried", "skipped"]
VERIFIED = "The checks pass, and fail when any changed function is broken."


class Tried(BaseModel):
    """One changed function, or a program with none, under its controls."""

    path: str
    name: str
    hollow: Finding = "untried"
    wrong: Finding = "untried"

    def __str__(self) -> str:
        return f"`{self.name}` in {self.path}" if self.name else self.path


class Proof(BaseModel):
    not_proven: list[str] = []  # Work is verified exactly when this is empty.
    functions: list[Tried] = []
    checks: list[Check] = []  # The reviewers', which join the standing checks.
    retired: list[str] = []  # Test files and commands, as producer and reviewer agreed.
    recounted: list[Check] = []  # Standing checks, with the number of tests they now expect.
    excused: list[str] = []
    flaky: list[str] = []

    @property
    def assurance(self) -> Literal["verified", "reviewed"]:
        return "reviewed" if self.not_proven else "verified"

    @property
    def warnings(self) -> list[str]:
        return [
            name for name in ("retired", "recounted", "excused", "flaky") if getattr(self, name)
        ]


def combine(proofs: Sequence[Proof]) -> Proof:
    """The whole is as weak as its weakest part. Of two checks with one command, the later wins."""
    whole = Proof()
    for name in Proof.model_fields:
        items = [item for proof in proofs for item in getattr(proof, name)]
        once = {item.command if isinstance(item, Check) else str(item): item for item in items}
        setattr(whole, name, list(once.values()))
    return whole
