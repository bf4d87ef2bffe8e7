"""What a role ends its envelope with."""

from typing import Annotated, Any

from pydantic import Field, StringConstraints, model_validator

from projects.text import shorten
from runs.protocol.arguments import Arguments, Text

HANDOFF_LIMIT = 800
Filled = Annotated[Text, StringConstraints(strip_whitespace=True, min_length=1)]
Rules = list[Annotated[Filled, Field(max_length=2000)]]


class Result(Arguments):
    def handoff(self) -> str:
        raise NotImplementedError


class Answer(Result):
    text: Filled
    rules: Rules = []

    def handoff(self) -> str:
        return _handoff(self.text)


class PlannedTask(Arguments):
    id: int
    intent: Filled
    goal: Filled
    depends_on: list[int] = []
    reviews: int | None = None
    refactor: bool = False


class Plan(Result):
    tasks: list[PlannedTask]
    rules: Rules = []

    def handoff(self) -> str:
        return _handoff("; ".join(task.goal for task in self.tasks if task.reviews is None))


class Delivery(Result):
    files: list[Text]
    conclusions: Filled
    risks: Text = ""
    next_step: Text = ""
    outdates: list[Text] = []

    def handoff(self) -> str:
        return _handoff(self.conclusions, self.risks, self.next_step)


class Check(Arguments):
    command: Annotated[Filled, Field(max_length=10_000)]
    expect: Text = ""

    @model_validator(mode="before")
    @classmethod
    def _from_command(cls, data: Any) -> Any:
        return {"command": data} if isinstance(data, str) else data


class Verdict(Result):
    passed: bool
    findings: Text
    checks: Annotated[list[Check], Field(max_length=20)] = []
    retire: list[Text] = []

    def handoff(self) -> str:
        return _handoff(f"{'Passed' if self.passed else 'Failed'}. {self.findings}")


class GivingUp(Result):
    reason: Filled

    def handoff(self) -> str:
        return _handoff(f"Gave up. {self.reason}")


def _handoff(conclusions: str, risks: str = "", next_step: str = "") -> str:
    """The three parts within the limit. A short part leaves its share to the longer ones."""
    given = {"Conclusions": conclusions, "Risks": risks, "Next step": next_step}
    parts = {label: text for label, text in given.items() if text.strip()}
    room = HANDOFF_LIMIT - sum(len(f"{label}: \n") for label in parts)
    for done, label in enumerate(sorted(parts, key=lambda label: len(parts[label]))):
        parts[label] = shorten(parts[label], room // (len(parts) - done))
        room -= len(parts[label])
    return "\n".join(f"{label}: {text}" for label, text in parts.items())
