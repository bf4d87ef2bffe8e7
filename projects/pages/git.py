"""The pages on which work comes in and goes out."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from projects.access import Level, may
from projects.api.git import zip_download
from projects.errors import Refusal
from projects.git.archives import SUFFIXES
from projects.models import Upstream
from projects.operations import upstream
from projects.operations.imports import upload_archive, upload_files
from projects.pages.base import Context, ProjectPage


class Zip(ProjectPage):
    tab, template = "files", "projects/upload.html"

    def get(self, request: HttpRequest) -> Any:
        return zip_download(self.project, request.GET.get("revision", ""))


class Upload(ProjectPage):
    tab, template = "files", "projects/upload.html"

    def do_upload(self) -> str:
        given: list[Any] = self.request.FILES.getlist("files")
        files, folder = [(file.name, file) for file in given], self.field("folder")
        if "unpack" in self.typed and any(name.lower().endswith(SUFFIXES) for name, _f in files):
            if len(files) > 1:
                raise Refusal(_("Upload an archive by itself to have it unpacked."))
            project = upload_archive(self.actor, self.project, given[0], given[0].name, folder)
        else:
            project = upload_files(self.actor, self.project, files, folder)
        if project.head == self.project.head:
            messages.success(self.request, _("The project already has these files."))
        elif self.project.web_access and not project.web_access:
            messages.success(self.request, _("Added. Web access is now off, to keep them private."))
        else:
            messages.success(self.request, _("The files are added."))
        return reverse("files", args=[project.slug])


class UpstreamPage(ProjectPage):
    tab, template = "settings", "projects/upstream.html"

    def context(self) -> Context:
        return super().context() | {
            "upstream": Upstream.objects.filter(project=self.project).first(),
            "is_owner": may(self.actor, self.project, Level.OWNER),
        }

    def do_save(self) -> None:
        fields = map(self.field, ("url", "branch", "token"))
        upstream.set_upstream(self.actor, self.project, *fields)
        messages.success(self.request, _("The upstream is saved."))

    def do_pull(self) -> None:
        upstream.pull_upstream(self.actor, self.project)
        messages.success(self.request, _("The project has all of the upstream's commits."))

    def do_reset(self) -> None:
        upstream.pull_upstream(self.actor, self.project, reset=True)
        messages.success(self.request, _("The project is now the same as the upstream."))

    def do_remove(self) -> None:
        upstream.remove_upstream(self.actor, self.project)
