"""Files in and out in bulk, restoring a revision, and the upstream."""

import shutil
import tempfile
from typing import Any

from django.core.exceptions import TooManyFilesSent
from django.http import HttpResponseBase
from django.http.multipartparser import MultiPartParserError
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Level
from projects.api.base import ProjectView
from projects.api.files import REVISION
from projects.api.schema import bytes_of, operation
from projects.api.serializers import ProjectSerializer
from projects.api.shapes import Input, Output, Text
from projects.errors import Refusal
from projects.git.exports import zipped
from projects.git.streaming import streamed_download
from projects.models import Project, Upstream
from projects.operations import upstream
from projects.operations.files import get_revision, restore_revision
from projects.operations.imports import upload_archive, upload_files
from projects.workspace.store import Store

_FOLDER = OpenApiParameter("folder", description="Where the files go. Default: the top.")
_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_FORM = {"multipart/form-data": {"type": "object", "properties": {"files": _FILES}}}
_RAW = {"application/octet-stream": OpenApiTypes.BINARY}


def zip_download(project: Project, commit: str) -> HttpResponseBase:
    revision = get_revision(project, commit or project.head)
    name = f"{project.slug}-{revision.commit:.8}"
    chunks = zipped(Store(project.pk), revision.tree, name, revision.created_at)
    return streamed_download(chunks, f"{name}.zip", "application/zip")


class NewUpstream(Input):
    url = Text(help_text="The repository's HTTPS clone URL.")
    branch = Text(required=False, allow_null=True, help_text="Default: the repository's own.")
    token = Text(required=False, allow_null=True, help_text="Kept if left out at the same URL.")


class UpstreamSerializer(Output):
    has_token = serializers.SerializerMethodField()

    class Meta:
        model = Upstream
        fields = ["url", "branch", "has_token", "tip", "problem", "checked_at"]

    def get_has_token(self, upstream: Upstream) -> bool:
        return bool(upstream.sealed_token)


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


class Restore(ProjectView):
    serializer_class = ProjectSerializer

    @operation("restore_revision", gives=ProjectSerializer)
    def post(self, request: Request, slug: str, commit: str) -> Response:
        """Bring this revision's files back, as a new revision."""
        self.body()
        return self.one(restore_revision(self.actor, self.project, commit))


class OneUpstream(ProjectView):
    serializer_class = UpstreamSerializer
    levels = {"PUT": Level.OWNER}

    @operation("get_upstream", gives=UpstreamSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The repository that the project follows. Its token is never shown."""
        return self.one(upstream.get_upstream(self.project.pk))

    @operation("set_upstream", NewUpstream, UpstreamSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Set the upstream, and merge from it. One that cannot be fetched is not saved."""
        return self.one(upstream.set_upstream(self.actor, self.project, **self.body(NewUpstream)))

    @operation("remove_upstream", status=204)
    def delete(self, request: Request, slug: str) -> Response:
        """Forget the upstream and its token. The files stay."""
        upstream.remove_upstream(self.actor, self.project)
        return Response(status=204)


class Pull(ProjectView):
    serializer_class = UpstreamSerializer

    @operation("pull_upstream", gives=UpstreamSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Merge what is new at the upstream, as each run does."""
        self.body()
        return self.one(upstream.pull_upstream(self.actor, self.project))


class Reset(ProjectView):
    serializer_class = UpstreamSerializer
    levels = {"POST": Level.OWNER}

    @operation("reset_to_upstream", gives=UpstreamSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Make the upstream's commit the head. Earlier revisions can still be restored."""
        self.body()
        return self.one(upstream.pull_upstream(self.actor, self.project, reset=True))
