"""The site's web settings, and the sources that a project's roles have read."""

from typing import Any

from django.db import transaction
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.base import AdministratorView, ProjectView
from projects.api.filters import ByRun
from projects.api.schema import operation
from projects.api.shapes import Input, Output, Text
from projects.models import Site, Source
from projects.operations.rows import get_row
from projects.sources import citable
from runs.operations.web import set_allowed_hosts, set_search


class WebSettings(Input):
    search_provider = Text(allow_null=True, help_text="`searxng`, `tavily`, or null for none.")
    search_url = Text(allow_null=True)
    search_key = Text(allow_null=True, help_text="Needed again whenever the address changes.")
    allowed_hosts = serializers.ListField(child=Text(), help_text="Private hosts to allow.")


class WebSerializer(Output):
    has_search_key = serializers.BooleanField(source="sealed_search_key")
    allowed_hosts = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Site
        fields = ["search_provider", "search_url", "has_search_key", "allowed_hosts"]


class Web(AdministratorView):
    serializer_class: Any = WebSerializer

    @operation("get_web_settings", gives=WebSerializer)
    def get(self, request: Request) -> Response:
        """The search service, and the private hosts that may be reached."""
        return self.one(Site.objects.get())

    @operation("update_web_settings", WebSettings, WebSerializer)
    def patch(self, request: Request) -> Response:
        """Change the fields that you give."""
        given = self.body(WebSettings, partial=True)
        with transaction.atomic():
            site = Site.objects.select_for_update().get()
            if "allowed_hosts" in given:
                set_allowed_hosts(self.actor, given.pop("allowed_hosts"))
            if given:
                provider = given.get("search_provider", site.search_provider)
                url = given.get("search_url", site.search_url * (provider == site.search_provider))
                set_search(self.actor, provider, url, given.get("search_key", ""))
        return self.get(request)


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
