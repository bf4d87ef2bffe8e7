"""The sources that a project's roles have read."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.base import ProjectView
from projects.api.common.filters import ByRun
from projects.api.common.schema import operation
from projects.api.common.shapes import Output
from projects.models import Source
from projects.operations.rows import get_row
from projects.sources import citable


class SourceSerializer(Output):
    kind = serializers.CharField(help_text="`page` or `file`.")

    class Meta:
        model = Source
        fields = ["id", "kind", "address", "title", "note", "readable", "run_id", "created_at"]


class SourceDetailSerializer(SourceSerializer):
    text = serializers.CharField(help_text="A fact's `start` counts its Unicode characters.")

    class Meta(SourceSerializer.Meta):
        fields = [*SourceSerializer.Meta.fields, "text"]


class Sources(ProjectView):
    serializer_class = SourceSerializer
    filters = ByRun

    @operation("list_sources", gives=SourceSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The pages and files that roles have read, oldest first."""
        return self.page(citable(self.project).defer("text").order_by("id"))


class OneSource(ProjectView):
    serializer_class = SourceDetailSerializer

    @operation("get_source", gives=SourceDetailSerializer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """The stored copy, which facts were checked against."""
        return self.one(get_row(citable(self.project), id))
