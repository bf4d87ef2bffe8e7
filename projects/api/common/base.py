"""What every view of the API builds on."""

from functools import cached_property
from typing import Any

from rest_framework.generics import GenericAPIView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import (
    Actor,
    Level,
    get_project,
    require_administrator,
    require_level,
    require_site_wide,
)
from projects.api.common.filters import Filters
from projects.api.common.paging import seconds_to_wait
from projects.api.common.shapes import Input
from projects.http.bodies import parse_object
from projects.models import Project, Token


class AlwaysJSON(DefaultContentNegotiation):
    """A client that asks for a file's own type, or for HTML, still gets its answer."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class View(GenericAPIView[Any]):
    content_negotiation_class = AlwaysJSON
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]
    filters: type[Filters] | None = None
    levels: dict[str, Level] = {}  # By method, where a change takes other than an editor.

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.admit(**kwargs)
        if hasattr(self, "is_ready"):
            seconds_to_wait(request.query_params)  # A long poll leaves refusing to the view.

    def admit(self, **route: Any) -> None:
        """Turn away whoever may not do this, before a body is read. Operations check again."""
        if self.request.method not in SAFE_METHODS:
            require_site_wide(self.actor)

    def admit_to(self, project: Project) -> None:
        if (method := self.request.method or "") not in SAFE_METHODS:
            require_level(self.actor, project, self.levels.get(method, Level.EDITOR))

    @cached_property
    def actor(self) -> Actor:
        token: object = self.request.auth
        assert isinstance(token, Token)
        return Actor.of_token(token, "api")

    def body(self, shape: type[Input] = Input, *, partial: bool = False) -> dict[str, Any]:
        """JSON whatever its Content-Type says, so that a plain `curl -d` works.

        DRF's `request.data` would take a chunked body for an empty one.
        """
        serializer = shape(data=parse_object(self.request.read()), partial=partial)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def one(self, item: object, status: int = 200) -> Response:
        return Response(self.get_serializer(item).data, status)

    def page(self, items: Any) -> Response:
        if self.filters:
            items = self.filters.narrow(items, self.request.query_params)
        serializer = self.get_serializer(self.paginate_queryset(items), many=True)
        return self.get_paginated_response(serializer.data)


class ProjectView(View):
    """An address under `projects/{slug}/`. An outsider is turned away before anything is read."""

    project: Project

    def admit(self, **route: Any) -> None:
        self.project = get_project(self.actor, route["slug"])
        self.admit_to(self.project)


class AdministratorView(View):
    def admit(self, **route: Any) -> None:
        require_administrator(self.actor)
