"""One envelope, with all that its role saw and did."""

import json
from dataclasses import dataclass

from projects.operations.rows import get_row
from projects.pages.common.base import Context
from projects.text import storable
from runs.pages.run.page import AboutRun
from runs.protocol.steps import Call, Prompt, Reply, Step, ToolResult, load_step


@dataclass
class ToolCall:
    name: str
    arguments: dict[str, str]
    result: ToolResult | None = None
    kind = "call"

    def pairs(self) -> list[tuple[str, str]]:
        """In a template, an argument named "items" would hide the dictionary's method."""
        return list(self.arguments.items())


class EnvelopePage(AboutRun):
    template = "runs/run/details/envelope.html"

    def context(self) -> Context:
        envelope = get_row(self.run.envelopes.all(), self.kwargs["envelope_id"])
        steps = [load_step(entry.step) for entry in envelope.entries.all()]
        return super().context() | {
            "envelope": envelope,
            "payload": _as_texts(envelope.payload).items(),
            "prompt": next((step for step in steps if isinstance(step, Prompt)), None),
            "steps": _with_calls(steps),
        }


def _with_calls(steps: list[Step]) -> list[Step | ToolCall]:
    """The conversation, with each tool's result beside its call. Results come in calls' order."""
    shown: list[Step | ToolCall] = []
    unanswered: list[ToolCall] = []
    for step in steps:
        if isinstance(step, Reply):
            unanswered = [ToolCall(call.name, _arguments(call)) for call in step.calls]
            shown += [step, *unanswered] if step.text else unanswered
        elif isinstance(step, ToolResult) and unanswered:
            unanswered.pop(0).result = step
        elif not isinstance(step, Prompt):
            shown.append(step)
    return shown


def _arguments(call: Call) -> dict[str, str]:
    try:
        return _as_texts(dict(json.loads(call.arguments)))
    except (ValueError, TypeError, RecursionError):
        return {"": call.arguments}


def _as_texts(values: dict[str, object]) -> dict[str, str]:
    return {
        storable(str(name)): storable(
            value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
        )
        for name, value in values.items()
        if value != ""
    }
