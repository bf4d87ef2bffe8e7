"""The registry. Each view serves the site's roles, and with a slug a project's."""

from typing import Any, NamedTuple

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Level, get_project, require_administrator
from projects.api.common.base import View
from projects.api.common.paging import PathPages
from projects.api.common.schema import BYTES, operation
from projects.api.common.shapes import Input, Text
from projects.errors import Refusal
from projects.http.responses import download
from projects.models import Project
from projects.roles import make_role, read_role
from projects.roles.registry import Listed
from runs.operations import roles


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=Text(), **options)


def _optional(about: str) -> Text:
    return Text(required=False, allow_null=True, help_text=about)


class NewRole(Input):
    name = Text()
    capabilities = _names(help_text="Verb first, such as `translate_text`.")
    prompt = Text()
    tools = _names(help_text="With exactly one of `deliver`, `verdict` and `plan`.")
    review_intent = _optional("For a producer. By default, `check_facts`.")
    priority = serializers.IntegerField(required=False, help_text="The highest is tried first.")
    endpoint = _optional("An endpoint's name. By default, the run's.")
    fallback = _optional("Another endpoint, for when that one fails.")
    input_fields = _names(required=False, help_text="The parts of a payload. Empty for all.")
    max_payload_size = serializers.IntegerField(required=False, help_text="Characters.")
    max_rounds = serializers.IntegerField(required=False)
    deadline = serializers.IntegerField(required=False, help_text="Seconds for one envelope.")


class RoleSerializer(NewRole):
    origin = serializers.ChoiceField(["built-in", "site", "project"])

    def to_representation(self, instance: Any) -> dict[str, Any]:
        fields = instance.role.model_dump(mode="json") | {"origin": instance.origin}
        return {name: None if value == "" else value for name, value in fields.items()}


class _Row(NamedTuple):
    path: str
    listed: Listed


class RoleView(View):
    serializer_class = RoleSerializer
    serves_site_and_project = True
    levels = dict.fromkeys(["POST", "PUT", "PATCH", "DELETE"], Level.OWNER)
    project: Project | None = None

    def admit(self, **route: Any) -> None:
        if "slug" not in route:
            require_administrator(self.actor)
            return
        self.project = get_project(self.actor, route["slug"])
        self.admit_to(self.project)

    def shown(self, name: str, status: int = 200) -> Response:
        return self.one(roles.get_role(self.actor, self.project, name), status)


class Roles(RoleView):
    pagination_class = PathPages

    @operation("list_roles", gives=RoleSerializer(many=True))
    def get(self, request: Request, slug: str = "") -> Response:
        """The roles in force, by name."""
        rows = map(_Row._make, roles.visible_roles(self.actor, self.project).items())
        page = [row.listed for row in self.paginate_queryset(list(rows)) or ()]
        return self.get_paginated_response(RoleSerializer(page, many=True).data)

    @operation("add_role", NewRole, RoleSerializer, 201)
    def post(self, request: Request, slug: str = "") -> Response:
        """Add a role, or replace the one of its name. The next run can use it."""
        role = roles.save_role(self.actor, self.project, make_role(self.body(NewRole)))
        return self.shown(role.name, 201)


class OneRole(RoleView):
    @operation("get_role", gives=RoleSerializer)
    def get(self, request: Request, name: str, slug: str = "") -> Response:
        """One role."""
        return self.shown(name)

    @operation("update_role", NewRole, RoleSerializer)
    def patch(self, request: Request, name: str, slug: str = "") -> Response:
        """Change the fields that you give."""
        roles.change_role(self.actor, self.project, name, self.body(NewRole, partial=True))
        return self.shown(name)

    @operation("delete_role", status=204)
    def delete(self, request: Request, name: str, slug: str = "") -> Response:
        """Delete an added role, or reset an edited one."""
        roles.delete_role(self.actor, self.project, name)
        return Response(status=204)


class RoleFile(RoleView):
    @operation("export_role", gives=BYTES)
    def get(self, request: Request, name: str, slug: str = "") -> HttpResponse:
        """The role as a Markdown file."""
        role = roles.get_role(self.actor, self.project, name).role
        return download(role.as_file().encode(), f"{name}.md")

    @operation("import_role", {"application/octet-stream": OpenApiTypes.BINARY}, RoleSerializer)
    def put(self, request: Request, name: str, slug: str = "") -> Response:
        """Add or replace the role, from its Markdown file."""
        role = read_role(request.read())
        if role.name != name:
            raise Refusal(f"The file is of the role {role.name!r}. Use that name in the address.")
        return self.shown(roles.save_role(self.actor, self.project, role).name)
