"""The steps that a role's conversation is made of. The journal stores exactly these."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, Field, TypeAdapter

Fault = Literal["", "refused", "malformed", "plan"]


class Prompt(BaseModel):
    kind: Literal["prompt"] = "prompt"
    system: str
    user: str
    tree: str = ""  # The files that the envelope began with.


class Call(BaseModel):
    id: str
    name: str
    arguments: str


class Reply(BaseModel):
    kind: Literal["reply"] = "reply"
    text: str = ""
    calls: list[Call] = []
    cut_off: bool = False
    cut_at: int = 0  # The tokens that it had written when it was cut off.
    echo: str = ""  # JSON: reasoning that the provider wants back, as it sent it.
    voice: str = ""  # The way, endpoint and model that the echo belongs to.


class Read(NamedTuple):
    """The lines of an attachment that a role was shown. A command's read has only the path."""

    path: str
    first: int = 0
    last: int = 0
    lines: int = 0  # In the whole attachment.


class ToolResult(BaseModel):
    kind: Literal["result"] = "result"
    call_id: str
    text: str
    fault: Fault = ""
    reads: list[Read] = []


class Mask(BaseModel):
    """Which of the earlier steps the model no longer sees in full."""

    before: int  # Long results and arguments before this position are left out.
    keep: int | None = None  # Characters that each of those from there to here keeps.


class Note(BaseModel):
    """Something that the engine tells the role."""

    kind: Literal["note"] = "note"
    text: str
    cause: Literal["message", "no_call", "cut_off", "loop", "wrap_up", "masked", "help"]
    heard: int = 0  # The last of the person's messages that it passes on.
    mask: Mask | None = None


class FailedCall(BaseModel):
    """A model call that gave the role no reply. It is on the bill, but no role sees it."""

    kind: Literal["failure"] = "failure"
    error: str
    cause: str = ""  # A `ModelError`'s, or "test" for any call of the connection test.
    gave_up_on: int | None = None  # The endpoint, if the envelope then went to its fallback.


Step = Prompt | Reply | ToolResult | Note | FailedCall
_STEP: TypeAdapter[Step] = TypeAdapter(Annotated[Step, Field(discriminator="kind")])


def load_step(stored: object) -> Step:
    return _STEP.validate_python(stored)


def dump_step(step: Step) -> dict[str, Any]:
    return {"kind": step.kind, **step.model_dump(exclude_defaults=True)}
