"""Many files at once: an archive in or out, and a form's files."""

import shutil
import tempfile
from typing import Any

from django.core.exceptions import TooManyFilesSent
from django.http import HttpResponseBase
from django.http.multipartparser import MultiPartParserError
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.base import ProjectView
from projects.api.common.schema import bytes_of, operation
from projects.api.files import REVISION
from projects.api.projects import ProjectSerializer
from projects.errors import Refusal
from projects.git.exports import zip_download
from projects.operations.imports import upload_archive, upload_files

_FOLDER = OpenApiParameter("folder", description="Where the files go. Default: the top.")
_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_FORM = {"multipart/form-data": {"type": "object", "properties": {"files": _FILES}}}
_RAW = {"application/octet-stream": OpenApiTypes.BINARY}


class Archive(ProjectView):
    serializer_class = ProjectSerializer

    @operation("get_archive", gives=bytes_of("application/zip"), parameters=[REVISION])
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """A revision's files as a zip."""
        return zip_download(self.project, request.query_params.get("revision", ""))

    @operation("upload_archive", _RAW, ProjectSerializer, parameters=[_FOLDER])
    def post(self, request: Request, slug: str) -> Response:
        """Add the files of the zip or tar archive that is the body, as one revision."""
        with tempfile.TemporaryFile() as file:
            shutil.copyfileobj(request, file)
            file.seek(0)
            folder = request.query_params.get("folder", "")
            return self.one(upload_archive(self.actor, self.project, file, folder=folder))


class Uploads(ProjectView):
    serializer_class = ProjectSerializer

    @operation("upload_files", _FORM, ProjectSerializer, parameters=[_FOLDER])
    def post(self, request: Request, slug: str) -> Response:
        """Add the form's `files` as they are, as one revision."""
        try:
            given: list[Any] = request._request.FILES.getlist("files")
        except TooManyFilesSent:
            raise Refusal("That is too many files for one form. Send an archive.") from None
        except MultiPartParserError as error:
            raise Refusal(f"The form cannot be read: {error}") from None
        files, folder = [(f.name, f) for f in given], request.query_params.get("folder", "")
        return self.one(upload_files(self.actor, self.project, files, folder))
