"""What every view of the API builds on."""

from functools import cached_property
from typing import Any

from rest_framework.generics import GenericAPIView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Actor, get_project
from projects.api.bodies import read_json
from projects.api.shapes import Input
from projects.models import Project, Token


class AlwaysJSON(DefaultContentNegotiation):
    """A client that asks for a file's own type, or for HTML, still gets its answer."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class View(GenericAPIView[Any]):
    content_negotiation_class = AlwaysJSON
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]

    @cached_property
    def actor(self) -> Actor:
        token: object = self.request.auth
        assert isinstance(token, Token)
        return Actor.of_token(token, "api")

    def body(self, shape: type[Input] = Input, *, partial: bool = False) -> dict[str, Any]:
        serializer = shape(data=read_json(self.request), partial=partial)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def one(self, item: object, status: int = 200) -> Response:
        return Response(self.get_serializer(item).data, status)

    def page(self, items: Any) -> Response:
        serializer = self.get_serializer(self.paginate_queryset(items), many=True)
        return self.get_paginated_response(serializer.data)


class ProjectView(View):
    """An address under `projects/{slug}/`. An outsider is turned away before anything is read."""

    project: Project

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.project = get_project(self.actor, kwargs["slug"])
