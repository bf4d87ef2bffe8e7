"""What an envelope carries, and how it reads in a prompt."""

from pydantic import BaseModel, Field

from projects.text import left_out

FOLDER = ".envelope/"
_NEVER_CUT = ("request", "goal", "findings", "outdates")


class Payload(BaseModel):
    """The fields are in the order that a role reads them. A title is a field's heading."""

    earlier: str = Field("", title="This continues an unfinished request")
    request: str = Field(title="Request")
    inputs: str = Field("", title="Inputs")
    goal: str = Field("", title="Your goal")
    checks: str = Field("", title="Checks that must pass")
    handoffs: str = Field("", title="Handoffs")
    files: str = Field("", title="Delivered files")
    outdates: str = Field(
        "", title="Said to be outdated by the request (list in retire those that you agree with)"
    )
    diff: str = Field("", title="Diff")
    findings: str = Field("", title="Findings to resolve")

    def sections(self, limit: int) -> dict[str, str]:
        """Text by heading, cut to the limit. What is cut stays readable as a file."""
        texts = self.model_dump(exclude_defaults=True)
        room = max(0, limit - sum(len(texts.get(name, "")) for name in _NEVER_CUT))
        others = sorted(texts.keys() - set(_NEVER_CUT), key=lambda name: (len(texts[name]), name))
        for done, name in enumerate(others):
            text, share = texts[name], room // (len(others) - done)
            room -= min(len(text), share)
            if len(text) > share:
                marker = left_out(len(text) - share, hint=f"read_file {FOLDER}{name} has it all")
                texts[name] = f"{text[:share]}\n{marker}"
        return {str(Payload.model_fields[name].title): text for name, text in texts.items()}
