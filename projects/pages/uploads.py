"""Many files at once: an upload, and a revision as a zip."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from projects.errors import Refusal
from projects.git.archives import SUFFIXES
from projects.git.exports import zip_download
from projects.operations.imports import upload_archive, upload_files
from projects.pages.common.base import ProjectPage


class Zip(ProjectPage):
    def get(self, request: HttpRequest) -> Any:
        return zip_download(self.project, request.GET.get("revision", ""))


class Upload(ProjectPage):
    template = "projects/files/upload.html"
    tab = "files"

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
