"""What every tool is, and what it works on."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cache
from inspect import cleandoc
from typing import Any, ClassVar

from projects.errors import Refusal
from projects.roles import Role
from projects.workspace.disk.checkout import Checkout
from projects.workspace.store import Store
from runs.bridge import bridge
from runs.models import Run
from runs.protocol.arguments import Arguments
from runs.protocol.payload import Payload
from runs.protocol.steps import Fault, Read
from runs.stretch.shell import Shell

# From the asker's desk, an intent or a role's name, and a question, to the helper's answer.
GetHelp = Callable[["Desk", str, str], Awaitable[str]]


class BadCall(Refusal):
    """The call itself is wrong, whatever the workspace holds."""


class BadPlan(Refusal):
    """The plan breaks its contract."""


def fault_of(refusal: Refusal) -> Fault:
    if isinstance(refusal, BadCall):
        return "malformed"
    return "plan" if isinstance(refusal, BadPlan) else "refused"


@dataclass
class Desk:
    """What one envelope's tools work on. A tool changes files by replacing `tree`."""

    run: Run
    registry: tuple[Role, ...]
    payload: Payload
    prompt: str  # It stays whole in the role's view, whatever is masked.
    store: Store
    tree: str
    shell: Shell
    borrow: Callable[[str], Awaitable[Checkout]]  # A tree's folder, until the envelope ends.
    role: Role
    get_help: GetHelp
    reads: list[Read] = field(default_factory=list)  # By the step being taken.
    checkout: Checkout | None = None  # Only once a command has needed one.
    step: str = ""  # Names the step being taken, the same on every worker.


class Tool(Arguments):
    """Raise `Refusal` to give the role an error."""

    name: ClassVar[str]

    async def use(self, desk: Desk) -> str:
        return await bridge(self.apply, desk)

    def apply(self, desk: Desk) -> str:
        """Override this instead of `use` for work that waits on nothing but the database."""
        raise NotImplementedError

    @classmethod
    def signature(cls) -> str:
        fields = cls.model_fields.items()
        return ", ".join(name if field.is_required() else f"{name}?" for name, field in fields)

    @classmethod
    @cache
    def offer(cls) -> dict[str, Any]:
        schema = cls.model_json_schema()
        description = " ".join(cleandoc(schema.pop("description")).split())
        parameters = _lean(schema, schema.get("$defs", {}))
        return {"name": cls.name, "description": description, "parameters": parameters}


def _lean(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Only what every provider accepts and a model needs: each word is paid for on each call."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    schema = schema.get("anyOf", [schema])[0]
    lean = {key: schema[key] for key in ("type", "required") if key in schema}
    if "items" in schema:
        lean["items"] = _lean(schema["items"], definitions)
    if "properties" in schema:
        lean["properties"] = {k: _lean(v, definitions) for k, v in schema["properties"].items()}
    return lean
