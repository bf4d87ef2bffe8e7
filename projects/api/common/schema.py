"""What the OpenAPI description needs beyond the serializers."""

from collections.abc import Callable
from typing import Any, TypeVar

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers

F = TypeVar("F", bound=Callable[..., Any])
BYTES = {(200, "application/octet-stream"): OpenApiTypes.BINARY}


def bytes_of(media_type: str) -> dict[Any, Any]:
    """Client generators drop an answer whose only type they do not know."""
    return {**BYTES, (200, media_type): OpenApiTypes.BINARY}


class ProblemSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()

    def get_fields(self) -> dict[str, Any]:  # As an attribute it would hide DRF's own `fields`.
        messages = serializers.ListField(child=serializers.CharField())
        fields = serializers.DictField(child=messages, required=False)
        return {**super().get_fields(), "fields": fields}


class ErrorSerializer(serializers.Serializer[Any]):
    error = ProblemSerializer()


class Schema(AutoSchema):
    """Any operation can fail in the one error format."""

    def get_operation(self, path: str, *args: Any, **kwargs: Any) -> Any:
        """A view at two addresses needs two names for each operation."""
        found = super().get_operation(path, *args, **kwargs)
        if found and "{slug}" in path and hasattr(self.view, "serves_site_and_project"):
            found["operationId"] = found["operationId"].replace("_", "_project_", 1)
        return found

    def get_override_parameters(self) -> list[Any]:
        filters = getattr(self.view, "filters", None)
        return [filters] if filters and self.method == "GET" else []

    def get_tags(self) -> list[str]:
        """By its module, which holds one subject."""
        return [type(self.view).__module__.rpartition(".")[2]]

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        shape = {"schema": self.resolve_serializer(ErrorSerializer(), direction).ref}
        error = {"description": "`error.code` says why.", "content": {"application/json": shape}}
        return {**super()._get_response_bodies(direction), "4XX": error, "5XX": error}


def operation(
    name: str, takes: Any = None, gives: Any = None, status: int = 200, **more: Any
) -> Callable[[F], F]:
    """Describe a view's method. `name` becomes the function's name in a generated client."""
    responses = gives if isinstance(gives, dict) else {status: gives}
    return extend_schema(operation_id=name, request=takes, responses=responses, **more)
