"""The site's endpoints. Only administrators get here, and no answer holds a key."""

from functools import cached_property
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.base import AdministratorView
from projects.api.common.schema import operation
from projects.api.common.shapes import Input, Output, Text
from runs.llm.providers import PROVIDERS
from runs.models import Endpoint
from runs.operations import endpoints


def _limit(about: str) -> serializers.IntegerField:
    return serializers.IntegerField(required=False, allow_null=True, help_text=about)


def _price() -> serializers.FloatField:
    about = "US dollars for a million tokens."
    return serializers.FloatField(required=False, allow_null=True, help_text=about)


class Access(Input):
    provider = serializers.ChoiceField(list(PROVIDERS), required=False)
    base_url = Text(required=False, help_text="By default, the provider's usual address.")
    key = Text(required=False, help_text='Needed again whenever the address changes. "" for none.')


class ModelQuery(Access):
    endpoint = serializers.IntegerField(required=False, help_text="Use its address and its key.")


class NewEndpoint(Access):
    model = Text()
    name = Text(required=False, help_text="What roles call it. By default, the model's name.")
    window = _limit("Tokens, prompt and reply together. Null leaves it to the test.")
    max_output = _limit("Tokens in one reply.")
    max_in_flight = _limit("Calls at once.")
    input_price = _price()
    cached_price = _price()
    output_price = _price()
    is_default = serializers.BooleanField(required=False)
    is_lighter = serializers.BooleanField(required=False)


class EndpointSerializer(Output):
    provider = serializers.ChoiceField(list(PROVIDERS), allow_null=True)
    kind = serializers.CharField(
        allow_null=True, help_text="`chat`, `responses` or `schema`. Null until tested or used."
    )
    has_key = serializers.BooleanField()
    from_environment = serializers.BooleanField()
    input_price = _price()
    cached_price = _price()
    output_price = _price()
    roles = serializers.SerializerMethodField(help_text="The roles that name it.")

    class Meta:
        model = Endpoint
        fields = [
            *("id", "name", "provider", "base_url", "model", "has_key", "kind", "window"),
            *("max_output", "max_in_flight", "input_price", "cached_price", "output_price"),
            *("is_default", "is_lighter", "from_environment", "roles"),
        ]

    def get_roles(self, endpoint: Endpoint) -> list[str]:
        return self._roles[endpoint.name]

    @cached_property
    def _roles(self) -> dict[str, list[str]]:
        return endpoints.roles_by_endpoint()


class FindingsSerializer(serializers.Serializer[Any]):
    message = serializers.CharField()
    endpoint = EndpointSerializer()


class ModelsSerializer(serializers.Serializer[Any]):
    models = serializers.ListField(child=serializers.CharField())


class EndpointView(AdministratorView):
    serializer_class: Any = EndpointSerializer


class Endpoints(EndpointView):
    @operation("list_endpoints", gives=EndpointSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The site's endpoints."""
        return self.page(endpoints.visible_endpoints(self.actor))

    @operation("add_endpoint", NewEndpoint, EndpointSerializer, 201)
    def post(self, request: Request) -> Response:
        """Add an endpoint. The first becomes the default. Nothing is sent to it yet."""
        return self.one(endpoints.add_endpoint(self.actor, self.body(NewEndpoint)), 201)


class OneEndpoint(EndpointView):
    @operation("get_endpoint", gives=EndpointSerializer)
    def get(self, request: Request, id: int) -> Response:
        """One endpoint."""
        return self.one(endpoints.get_endpoint(self.actor, id))

    @operation("update_endpoint", NewEndpoint, EndpointSerializer)
    def patch(self, request: Request, id: int) -> Response:
        """Change the fields that you give."""
        changes = self.body(NewEndpoint, partial=True)
        return self.one(endpoints.update_endpoint(self.actor, id, changes))

    @operation("delete_endpoint", status=204)
    def delete(self, request: Request, id: int) -> Response:
        """Delete it and its key. Past runs keep their history and their bill."""
        endpoints.delete_endpoint(self.actor, id)
        return Response(status=204)


class EndpointTest(EndpointView):
    serializer_class = FindingsSerializer

    @operation("test_endpoint", gives=FindingsSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Call the model, and store how to talk to it and its window."""
        self.body()
        endpoint, message = endpoints.try_endpoint(self.actor, id)
        return self.one({"message": message, "endpoint": endpoint})


class OfferedModels(EndpointView):
    serializer_class = ModelsSerializer

    @operation("list_models", ModelQuery, ModelsSerializer)
    def post(self, request: Request) -> Response:
        """Ask a server for its models. Nothing is stored."""
        fields = self.body(ModelQuery)
        models = endpoints.offered_models(self.actor, fields, fields.get("endpoint"))
        return self.one({"models": models})
