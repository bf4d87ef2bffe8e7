"""A project's webhooks and their delivery logs, for its owners."""

import json
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.base import ProjectView
from projects.api.common.filters import AnyOf, Filters
from projects.api.common.schema import operation
from projects.api.common.shapes import Input, Output, Text
from projects.operations.rows import get_row
from runs.models import Webhook, WebhookDelivery
from runs.operations import webhooks
from runs.operations.webhooks import KINDS


def _kinds(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField(KINDS), **options)


class NewWebhook(Input):
    url = Text(help_text="A public address, or one on the site's allowed hosts.")
    events = _kinds(required=False, help_text="By default, all.")


class WebhookSettings(NewWebhook):
    active = serializers.BooleanField()


class WebhookSerializer(Output):
    events = _kinds()

    class Meta:
        model = Webhook
        fields = ["id", "url", "events", "active", "created_at"]


class AddedWebhookSerializer(WebhookSerializer):
    secret = serializers.SerializerMethodField(help_text="For verifying. It is not shown again.")

    class Meta(WebhookSerializer.Meta):
        fields = [*WebhookSerializer.Meta.fields, "secret"]

    def get_secret(self, webhook: Webhook) -> str:
        return str(self.context["secret"])


class AttemptSerializer(serializers.Serializer[Any]):
    at = serializers.DateTimeField()
    status_code = serializers.IntegerField(allow_null=True, help_text="Null if nothing answered.")
    error = serializers.CharField(allow_null=True)
    seconds = serializers.FloatField()


class DeliverySerializer(Output):
    kind = serializers.ChoiceField(KINDS)
    run_id = serializers.UUIDField()
    body = serializers.SerializerMethodField()
    attempts = AttemptSerializer(many=True)

    class Meta:
        model = WebhookDelivery
        fields = [
            *("id", "message_id", "kind", "run_id", "status", "due_at", "attempts", "body"),
            "created_at",
        ]

    def get_body(self, delivery: WebhookDelivery) -> dict[str, Any]:
        return dict(json.loads(delivery.body))


class DeliveryFilters(Filters):
    status = AnyOf(WebhookDelivery.Status.values)
    run = serializers.UUIDField(help_text="A run's id.")


class WebhookView(ProjectView):
    serializer_class: Any = WebhookSerializer
    webhooks: QuerySet[Webhook]

    def admit(self, **route: Any) -> None:
        super().admit(**route)
        self.webhooks = webhooks.webhooks_of(self.actor, self.project)


class Webhooks(WebhookView):
    @operation("list_webhooks", gives=WebhookSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The addresses that are told of results, and of runs that wait."""
        return self.page(self.webhooks)

    @operation("add_webhook", NewWebhook, AddedWebhookSerializer, 201)
    def post(self, request: Request, slug: str) -> Response:
        """Add a webhook. Only this answer holds its secret."""
        webhook, secret = webhooks.add_webhook(self.actor, self.project, **self.body(NewWebhook))
        return Response(AddedWebhookSerializer(webhook, context={"secret": secret}).data, 201)


class OneWebhook(WebhookView):
    @operation("get_webhook", gives=WebhookSerializer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """One webhook."""
        return self.one(get_row(self.webhooks, id))

    @operation("update_webhook", WebhookSettings, WebhookSerializer)
    def patch(self, request: Request, slug: str, id: int) -> Response:
        """Change the given fields. The secret stays."""
        changes = self.body(WebhookSettings, partial=True)
        return self.one(webhooks.change_webhook(self.actor, self.project, id, **changes))

    @operation("delete_webhook", status=204)
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Remove a webhook, with its log and all that it has yet to get."""
        webhooks.delete_webhook(self.actor, self.project, id)
        return Response(status=204)


class Deliveries(WebhookView):
    serializer_class = DeliverySerializer
    filters = DeliveryFilters

    @operation("list_deliveries", gives=DeliverySerializer(many=True))
    def get(self, request: Request, slug: str, id: int) -> Response:
        """The delivery log, newest first."""
        return self.page(get_row(self.webhooks, id).deliveries.order_by("-id"))


class Resend(WebhookView):
    serializer_class = DeliverySerializer

    @operation("resend_delivery", gives=DeliverySerializer)
    def post(self, request: Request, slug: str, id: int, delivery_id: int) -> Response:
        """Send the same message again, now."""
        self.body()
        return self.one(webhooks.resend(self.actor, self.project, id, delivery_id))
