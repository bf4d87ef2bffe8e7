"""What an envelope carries, and how it reads in a prompt."""

from collections.abc import Collection

from pydantic import BaseModel, Field

from projects.text import left_out

FOLDER = ".envelope/"
REQUIRED_FIELDS = ("request", "goal", "findings", "outdates")
OPTIONAL_FIELDS = ("checks", "inputs", "attachments", "files", "facts", "diff")


class Payload(BaseModel):
    """The fields are in the order that a role reads them. A title is a field's heading."""

    earlier: str = Field("", title="This continues an unfinished request")
    request: str = Field(title="Request")
    inputs: str = Field("", title="Inputs")
    attachments: str = Field("", title="Attachments")
    goal: str = Field("", title="Your goal")
    checks: str = Field("", title="Checks that must pass")
    handoffs: str = Field("", title="Handoffs")
    files: str = Field("", title="Delivered files")
    facts: str = Field("", title="Facts, each with the quote that code found in its source")
    outdates: str = Field(
        "", title="Said to be outdated by the request (list in retire those that you agree with)"
    )
    diff: str = Field("", title="Diff")
    removed: str = ""  # It belongs to the diff, and is only ever read as a file.
    findings: str = Field("", title="Findings to resolve")

    @property
    def needed(self) -> int:
        """The characters that are never cut."""
        return sum(len(getattr(self, name)) for name in REQUIRED_FIELDS)

    def only(self, input_fields: Collection[str]) -> "Payload":
        """Without the optional parts that a role does not take. Naming none takes all."""
        dropped = [name for name in OPTIONAL_FIELDS if input_fields and name not in input_fields]
        if "diff" in dropped:
            dropped.append("removed")
        return self.model_copy(update=dict.fromkeys(dropped, ""))

    def sections(self, limit: int) -> dict[str, str]:
        """Text by heading, cut to the limit. What is cut stays readable as a file."""
        texts = self.model_dump(exclude_defaults=True, exclude={"removed"})
        room = max(0, limit - self.needed)
        others = sorted(
            texts.keys() - set(REQUIRED_FIELDS), key=lambda name: (len(texts[name]), name)
        )
        for done, name in enumerate(others):
            text, share = texts[name], room // (len(others) - done)
            room -= min(len(text), share)
            if len(text) > share:
                marker = left_out(len(text) - share, hint=f"read_file {FOLDER}{name} has it all")
                texts[name] = f"{text[:share]}\n{marker}"
        return {str(Payload.model_fields[name].title): text for name, text in texts.items()}


def whole_file(path: str, text: str) -> str:
    """A file in a prompt. The count of its lines tells its end from a line that imitates one."""
    body = text.replace("\r\n", "\n").removesuffix("\n")
    lines = body.count("\n") + 1
    return f"{body}\n(end of {path}, all {lines} lines)"
