"""The site's settings for reaching the web."""

from typing import Any

from django.db import transaction
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.base import AdministratorView
from projects.api.common.schema import operation
from projects.api.common.shapes import Input, Output, Text
from projects.models import Site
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
            if "allowed_hosts" in given:
                set_allowed_hosts(self.actor, given.pop("allowed_hosts"))
            if given:
                provider, url = given.get("search_provider"), given.get("search_url")
                set_search(self.actor, provider, url, given.get("search_key", ""))
        return self.get(request)
