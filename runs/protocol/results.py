"""What a role ends its envelope with."""

from typing import Annotated, Any

from pydantic import Field, StringConstraints, model_validator

from runs.protocol.arguments import Arguments, Text, Word
from runs.protocol.handoff import handoff

Filled = Annotated[Text, StringConstraints(strip_whitespace=True, min_length=1)]
Rules = list[Annotated[Filled, Field(max_length=2000)]]


class Result(Arguments):
    def handoff(self) -> str:
        raise NotImplementedError


class Answer(Result):
    text: Filled
    rules: Rules = []

    def handoff(self) -> str:
        return handoff(self.text)


class PlannedTask(Arguments):
    id: int
    intent: Word
    goal: Filled
    depends_on: list[int] = []
    reviews: int | None = None
    refactor: bool = False


class Plan(Result):
    tasks: list[PlannedTask]
    rules: Rules = []

    def handoff(self) -> str:
        return handoff("; ".join(task.goal for task in self.tasks if task.reviews is None))


class Fact(Arguments):
    claim: Filled
    source: Filled
    quote: Filled

    def __str__(self) -> str:
        return f'{self.claim} ({self.source}: "{self.quote}")'


class Delivery(Result):
    files: list[Text]
    conclusions: Filled
    risks: Text = ""
    next_step: Text = ""
    next_intent: Word = ""
    facts: Annotated[list[Fact], Field(max_length=200)] = []
    outdates: list[Text] = []

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Delivery | None":
        return cls(**stored) if stored else None

    def handoff(self) -> str:
        return handoff(self.conclusions, self.risks, self.next_step)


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

    def __str__(self) -> str:
        return f"{'Passed' if self.passed else 'Failed'}. {self.findings}"

    def handoff(self) -> str:
        return handoff(str(self))


class GivingUp(Result):
    reason: Filled

    def handoff(self) -> str:
        return handoff(f"Gave up. {self.reason}")
