"""What a run's page opens on demand. Each is a page of its own too."""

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
from runs.api.drafts import patch_download
from runs.billing.bill import Bill, calls_of
from runs.pages.run.page import AboutRun
from runs.pages.run.work import Work


class Envelopes(AboutRun):
    template = "runs/run/details/envelopes.html"

    def context(self) -> Context:
        window = Window(Work(self.run).envelopes(), self.request.GET, 50)
        return super().context() | {"envelopes": window.rows[::-1], "older": window.older}


class WholeWork(AboutRun):
    template = "runs/run/details/work.html"

    def context(self) -> Context:
        return super().context() | {"work": Work(self.run, whole=True)}


class MoreChecks(AboutRun):
    template = "runs/run/details/evidence.html"
    earlier = False

    def context(self) -> Context:
        checks = self.scene.evidence
        rows = checks.earlier if self.earlier else checks.others
        return super().context() | {"window": Window(rows, self.request.GET, 50)}


class Controls(AboutRun):
    template = "runs/run/details/controls.html"

    def context(self) -> Context:
        return super().context() | {"controls": Window(self.scene.controls(), self.request.GET, 50)}


class Changes(AboutRun):
    template = "runs/run/details/changes.html"

    def context(self) -> Context:
        scene, only = self.scene, self.request.GET.get("path", "")
        changes = shown_changes(scene.store, self.run.base, scene.draft, only)
        return super().context() | {"changes": changes}


class Patch(AboutRun):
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

    template = "runs/run/details/files.html"
    version = "evidence"

    def tree(self) -> str:
        if (evidence_id := number(self.request.GET, self.version)) is not None:
            return get_row(self.run.evidence.all(), evidence_id).tree
        return self.scene.draft or EMPTY_TREE

    def root(self) -> str:
        return reverse("run-files", args=[self.run.pk])


class BillPage(AboutRun):
    template = "runs/run/details/bill.html"

    def context(self) -> Context:
        calls = Window(calls_of(self.run.pk), self.request.GET, 200, "place")
        rows = [(call, Bill.of_call(call)) for call in reversed(calls.rows)]
        return super().context() | {"calls": calls, "rows": rows}
