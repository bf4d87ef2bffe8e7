"""Roles. Each is a Markdown file: its settings in front matter, and then its prompt.

The built-in ones are the files in this folder. `projects.roles.registry` adds the stored ones.
"""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from projects.errors import Refusal, checked_text

Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_-]*$", max_length=50)]
DEFAULT_REVIEW = "check_facts"
_FILE = re.compile(r"\s*---[ \t]*\n(.*?\n)---[ \t]*(?:\n|$)(.*)", re.DOTALL)


class Role(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    name: Name
    capabilities: tuple[Name, ...] = Field(min_length=1, max_length=20)
    review_intent: str = ""
    priority: int = Field(0, ge=-1000, le=1000)
    tools: tuple[Name, ...] = Field(max_length=30)
    endpoint: str = Field("", max_length=100)  # An endpoint's name. Blank for the run's own.
    fallback: str = Field("", max_length=100)  # Another, for when that one fails.
    input_fields: tuple[Name, ...] = ()  # The parts of a payload that it takes. Empty for all.
    max_payload_size: int = Field(24_000, ge=500, le=2_000_000)  # Characters.
    max_rounds: int = Field(60, ge=1, le=500)
    deadline: int = Field(7200, ge=1, le=7 * 86_400)  # Seconds of work on one envelope.
    prompt: str

    @property
    def produces(self) -> bool:
        return "deliver" in self.tools

    @property
    def reviews(self) -> bool:
        return "verdict" in self.tools

    def as_file(self) -> str:
        settings = self.model_dump(mode="json", exclude_defaults=True, exclude={"prompt"})
        front = yaml.safe_dump(
            settings, default_flow_style=None, sort_keys=False, allow_unicode=True, width=200
        )
        return f"---\n{front}---\n{self.prompt}\n"


def make_role(fields: dict[str, Any]) -> Role:
    try:
        role = Role.model_validate(fields)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, p['loc']))}: {p['msg']}" for p in error.errors())
        raise Refusal(f"The role is not valid. {'; '.join(problems)}.") from None
    checked_text(role.prompt, "prompt", 20_000)
    checked_text(role.review_intent + role.endpoint + role.fallback, "role", 300, required=False)
    if role.produces and not role.review_intent:
        return role.model_copy(update={"review_intent": DEFAULT_REVIEW})
    return role


def parse_role(text: str) -> Role:
    checked_text(text, "role file", 30_000)
    match = _FILE.fullmatch(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    if not match:
        raise Refusal("A role file starts with its settings between two lines of ---.")
    try:
        settings = yaml.safe_load(match[1])
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise Refusal(f"The role's settings are not valid YAML: {error}") from None
    if not isinstance(settings, dict):
        raise Refusal("The role's settings are lines of the form `name: value`.")
    return make_role({**settings, "prompt": match[2]})


def read_role(data: bytes) -> Role:
    try:
        return parse_role(data.decode())
    except UnicodeDecodeError:
        raise Refusal("A role file is Markdown text, saved as UTF-8.") from None


@cache
def built_in() -> tuple[Role, ...]:
    files = sorted(Path(__file__).parent.glob("*.md"))
    return tuple(parse_role(file.read_text(encoding="utf-8")) for file in files)
