"""What the gate has shown about a piece of work, and what it has not."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from projects.text import phrase
from runs.protocol.results import Check

ControlResult = Literal["noticed", "gap", "untried", "skipped"]
VERIFIED = "The checks pass, and fail when any changed function is broken."


class Tried(BaseModel):
    """One changed function, or a program with none, under its controls."""

    path: str
    name: str
    hollow: ControlResult = "untried"
    wrong: ControlResult = "untried"

    def __str__(self) -> str:
        return phrase(f"`{self.name}` in {self.path}") if self.name else self.path


class Citation(BaseModel):
    """A claim whose quotation the gate found in a source."""

    claim: str
    quote: str
    source: str
    source_id: int
    start: int
    run: int  # The number of the run that found it.

    def __str__(self) -> str:
        return f'{self.claim} ({self.source}: "{" ".join(self.quote.split())}")'


class Attachment(BaseModel):
    path: str
    status: Literal["read", "partly read", "unreadable", "not read"]
    note: str = ""

    def __str__(self) -> str:
        return f"{self.path}: {self.status}. {self.note}".strip()

    @property
    def sentence(self) -> str:
        return f"Attachment {self.path}: {self.status}. {self.note}".strip()


class Todo(BaseModel):
    """A step that a role suggested and that was not taken."""

    warning: Literal["cycle_warning", "endpoint_unresolved"]
    intent: str
    note: str = ""

    @property
    def sentence(self) -> str:
        cycle = self.warning == "cycle_warning"
        why = (
            phrase("it would repeat a role, or make the chain too long")
            if cycle
            else phrase("no role can do it")
        )
        return f"{self.intent} was not done, since {why} ({self.warning}). {self.note}".strip()


class Proof(BaseModel):
    not_proven: list[str] = []  # Work is verified exactly when this is empty.
    functions: list[Tried] = []
    checks: list[Check] = []  # The reviewers', which join the standing checks.
    retired: list[str] = []  # Test files and commands, as producer and reviewer agreed.
    recounted: list[Check] = []  # Standing checks, with the number of tests they now expect.
    excused: list[str] = []
    flaky: list[str] = []
    facts: list[Citation] = []
    texts: list[str] = []  # The prose files that the facts stand behind.
    unseen_links: list[str] = []
    attachments: list[Attachment] = []
    todos: list[Todo] = []

    @property
    def assurance(self) -> Literal["verified", "reviewed"]:
        return "reviewed" if self.not_proven else "verified"

    @property
    def warnings(self) -> list[str]:
        lists = ("retired", "recounted", "excused", "flaky", "unseen_links")
        found = [name for name in lists if getattr(self, name)]
        if any(attachment.status != "read" for attachment in self.attachments):
            found.append("unread_attachments")
        return [*found, *dict.fromkeys(todo.warning for todo in self.todos)]


def combine(proofs: Sequence[Proof]) -> Proof:
    """The whole is as weak as its weakest part. Of two checks with one command, the later wins."""
    whole = Proof()
    for name in Proof.model_fields:
        items = [item for proof in proofs for item in getattr(proof, name)]
        once = {item.command if isinstance(item, Check) else str(item): item for item in items}
        setattr(whole, name, list(once.values()))
    return whole


def in_turn(proofs: Sequence[Proof]) -> Proof:
    """The proofs of tasks as they were accepted. A task can retire an earlier one's check."""
    whole = Proof()
    for proof in proofs:
        gone = set(proof.retired) - {check.command for check in proof.checks}
        whole.not_proven += [
            f"`{check.command}` tested a task of this run, and a later task retired it."
            for check in whole.checks
            if check.command in gone
        ]
        whole.checks = [check for check in whole.checks if check.command not in gone]
        whole = combine([whole, proof])
    return whole
