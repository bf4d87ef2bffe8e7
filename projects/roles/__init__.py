"""The registry. Each built-in role is a Markdown file here: settings first, then its prompt."""

from functools import cache
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict


class Role(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    capabilities: tuple[str, ...]
    tools: tuple[str, ...]
    prompt: str
    priority: int = 0
    review_intent: str = ""
    max_payload_size: int = 24_000
    max_rounds: int = 60
    deadline: int = 7200  # Seconds for one envelope.

    @property
    def produces(self) -> bool:
        return "deliver" in self.tools

    @property
    def reviews(self) -> bool:
        return "verdict" in self.tools


def parse_role(text: str) -> Role:
    _, settings, prompt = text.split("---\n", 2)
    return Role(**yaml.safe_load(settings), prompt=prompt.strip())


@cache
def registry() -> tuple[Role, ...]:
    files = sorted(Path(__file__).parent.glob("*.md"))
    return tuple(parse_role(file.read_text(encoding="utf-8")) for file in files)
