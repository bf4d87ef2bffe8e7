"""What a run's page opens on demand. Each is a page of its own too."""

import json
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from projects.errors import NotFound
from projects.http.responses import raw_file
from projects.models import EMPTY_TREE
from projects.operations.rows import get_row
from projects.pages.common.base import Context, Window, number
from projects.pages.common.changes import shown_changes
from projects.pages.files import Files
from projects.text import storable
from runs.api.drafts import patch_download
from runs.pages.run import AboutRun
from runs.pages.work import Work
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
    template = "runs/envelope.html"

    def context(self) -> Context:
        envelope = get_row(self.run.envelopes.all(), self.kwargs["envelope_id"])
        steps = [load_step(entry.step) for entry in envelope.entries.all()]
        return super().context() | {
            "envelope": envelope,
            "payload": _as_texts(envelope.payload).items(),
            "prompt": next((step for step in steps if isinstance(step, Prompt)), None),
            "steps": _with_calls(steps),
        }


class Envelopes(AboutRun):
    template = "runs/envelopes.html"

    def context(self) -> Context:
        window = Window(Work(self.run).envelopes(), self.request.GET, 50)
        return super().context() | {"envelopes": window.rows[::-1], "older": window.older}


class WholeWork(AboutRun):
    template = "runs/work.html"

    def context(self) -> Context:
        return super().context() | {"work": Work(self.run, whole=True)}


class MoreChecks(AboutRun):
    template = "runs/evidence.html"
    earlier = False

    def context(self) -> Context:
        checks = self.scene.evidence
        rows = checks.earlier if self.earlier else checks.others
        return super().context() | {"window": Window(rows, self.request.GET, 50)}


class Controls(AboutRun):
    template = "runs/controls.html"

    def context(self) -> Context:
        return super().context() | {"controls": Window(self.scene.controls(), self.request.GET, 50)}


class Changes(AboutRun):
    template = "runs/changes.html"

    def context(self) -> Context:
        scene, only = self.scene, self.request.GET.get("path", "")
        changes = shown_changes(scene.store, self.run.base, scene.draft, only)
        return super().context() | {"changes": changes}


class Patch(Changes):
    def get(self, request: HttpRequest) -> Any:
        return patch_download(self.run)


class Screenshot(AboutRun):
    def get(self, request: HttpRequest) -> HttpResponse:
        evidence = get_row(self.run.evidence.all(), self.kwargs["evidence_id"])
        blob = evidence.screenshots.get(request.GET.get("name"))
        if blob is None:
            raise NotFound(_("There is no such screenshot."))
        return raw_file("screenshot.png", self.scene.store.load([blob])[blob])


class RunFiles(AboutRun, Files):
    """The run's draft, or the files that one of its checks ran on."""

    template = "runs/files.html"
    version = "evidence"

    def tree(self) -> str:
        if (evidence_id := number(self.request.GET, self.version)) is not None:
            return get_row(self.run.evidence.all(), evidence_id).tree
        return self.scene.draft or EMPTY_TREE

    def root(self) -> str:
        return reverse("run-files", args=[self.run.pk])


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
