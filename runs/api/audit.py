"""Exporting and verifying a trail: a project's, or the site's."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.base import ProjectView, View
from projects.api.common.schema import operation
from projects.audit.chain import Verification
from projects.audit.trails import Owner, trail_of
from projects.audit.verify import verify
from runs.api.events import FILTER_PARAMETERS
from runs.audit import FORMATS, download

_FORMAT = OpenApiParameter("format", enum=list(FORMATS), default="jsonl")
_EXPORT: dict[str, Any] = {
    "gives": {(200, media_type): OpenApiTypes.BINARY for media_type in FORMATS.values()},
    "parameters": [_FORMAT, *FILTER_PARAMETERS],
}


class VerdictSerializer(serializers.Serializer[Verification]):
    intact = serializers.BooleanField()
    message = serializers.CharField(source="__str__")
    events = serializers.IntegerField(help_text="How many are sound, from the first on.")
    hash = serializers.CharField(allow_blank=True, help_text="That of the last sound event.")
    broken_at = serializers.IntegerField(allow_null=True, help_text="The first unsound event.")
    noted_at = serializers.IntegerField(allow_null=True, help_text="The one with the noted hash.")


_NOTED = OpenApiParameter("hash", description="A hash noted earlier, which the trail must hold.")
_VERIFY: dict[str, Any] = {"gives": VerdictSerializer, "parameters": [_NOTED]}


class ProjectExport(ProjectView):
    @operation("export_project_events", **_EXPORT)
    def get(self, request: Request, slug: str) -> Any:
        """The project's audit trail as a stream. Unfiltered JSON Lines can be verified."""
        return _export(trail_of(self.actor, self.project), request)


class SiteExport(View):
    @operation("export_site_events", **_EXPORT)
    def get(self, request: Request) -> Any:
        """The site's audit trail as a stream, for administrators."""
        return _export(trail_of(self.actor, None), request)


class VerifyProject(ProjectView):
    @operation("verify_project_events", **_VERIFY)
    def get(self, request: Request, slug: str) -> Response:
        """Check the project's trail and all that it covers. A broken one is also a 200."""
        return _verify(trail_of(self.actor, self.project), request)


class VerifySite(View):
    @operation("verify_site_events", **_VERIFY)
    def get(self, request: Request) -> Response:
        """Check the site's trail, for administrators. A broken one is also a 200."""
        return _verify(trail_of(self.actor, None), request)


def _export(owner: Owner, request: Request) -> Any:
    return download(owner, request.query_params.get("format", "jsonl"), request.query_params)


def _verify(owner: Owner, request: Request) -> Response:
    return Response(VerdictSerializer(verify(owner, request.query_params.get("hash", ""))).data)
