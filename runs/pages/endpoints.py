"""The administrators' pages for endpoints."""

import json
from typing import Any

from cryptography.fernet import InvalidToken
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from projects.access import require_administrator
from projects.errors import Refusal
from projects.pages.common.base import Context, Page, number
from projects.pages.common.translation import translated
from projects.secrets import seal, unseal
from runs.llm.providers import PROVIDERS
from runs.models import Endpoint
from runs.operations import endpoints
from runs.operations.endpoint_fields import LIMITS, PRICES, address_in


class Endpoints(Page):
    template = "runs/endpoints/list.html"

    def load(self) -> None:
        require_administrator(self.actor)

    def context(self) -> Context:
        roles = endpoints.roles_by_endpoint()
        rows = [
            (endpoint, PROVIDERS.get(endpoint.provider), roles.pop(endpoint.name, []))
            for endpoint in endpoints.visible_endpoints(self.actor)
        ]
        return {"endpoints": rows, "missing": sorted(roles.items())}

    def do_test(self) -> None:
        endpoint, sentence = endpoints.try_endpoint(self.actor, self.row_id)
        messages.success(self.request, f"{endpoint.name}: {translated(sentence)}")

    def do_default(self) -> None:
        endpoints.update_endpoint(self.actor, self.row_id, {"is_default": True})

    def do_lighter(self) -> None:
        endpoints.update_endpoint(self.actor, self.row_id, {"is_lighter": True})

    def do_not_lighter(self) -> None:
        endpoints.update_endpoint(self.actor, self.row_id, {"is_lighter": False})


class EndpointForm(Page):
    """When the form comes back, a pasted key is not shown and not lost: it travels sealed."""

    template = "runs/endpoints/form.html"
    endpoint: Endpoint | None

    def load(self) -> None:
        require_administrator(self.actor)
        self.pk = self.kwargs.get("endpoint_id")
        self.endpoint = None if self.pk is None else endpoints.get_endpoint(self.actor, self.pk)

    def context(self) -> Context:
        form = (_values(self.endpoint) if self.endpoint else {}) | self.typed
        held = self._held()
        return {
            "endpoint": self.endpoint,
            "form": form | {"key": "", "model": self._model() or form.get("model", "")},
            "held": held and seal(json.dumps(held)),
            "providers": PROVIDERS.values(),
            "roles": self.endpoint and endpoints.roles_by_endpoint()[self.endpoint.name],
        }

    def post(self, request: HttpRequest) -> HttpResponse:
        if self.field("do") != "models":
            return super().post(request)
        try:
            models = endpoints.offered_models(self.actor, self._access(), self.pk)
        except Refusal as refusal:
            return self.show({"refusal": str(refusal)}, refusal.status)
        return self.show({"models": models, "listed": True})

    def do_save(self) -> str:
        fields = self._access() | {name: self.field(name) for name in ("name", *PRICES)}
        fields |= {name: number(self.typed, name) for name in LIMITS} | {"model": self._model()}
        if self.pk is None:
            endpoint = endpoints.add_endpoint(self.actor, fields)
        else:
            endpoint = endpoints.update_endpoint(self.actor, self.pk, fields)
        messages.success(self.request, _("%(name)s is saved.") % {"name": endpoint.name})
        return reverse("endpoints")

    def do_delete(self) -> str:
        endpoints.delete_endpoint(self.actor, self.pk or 0)
        return reverse("endpoints")

    def _model(self) -> str:
        return self.field("model").strip() or self.field("listed_model")

    def _access(self) -> dict[str, Any]:
        fields: dict[str, Any] = {name: self.field(name) for name in ("provider", "base_url")}
        if self.field("key").strip():
            return fields | {"key": self.field("key")}
        if "no_key" in self.typed:
            return fields | {"key": ""}
        if held := self._held():
            if held["address"] != self._address():
                raise Refusal(_("The address has changed, so give the key again."))
            return fields | {"key": held["key"]}
        return fields

    def _held(self) -> dict[str, str] | None:
        """The key that was pasted into this form, with the address that it was given for."""
        if self.field("key").strip():
            return {"key": self.field("key"), "address": self._address()}
        try:
            return dict(json.loads(unseal(self.field("held"))))
        except (InvalidToken, ValueError, TypeError):
            return None

    def _address(self) -> str:
        try:
            return address_in(self.typed)
        except Refusal:
            return self.field("base_url")


def _values(endpoint: Endpoint) -> dict[str, str]:
    values = {name: getattr(endpoint, name) for name in ("name", "provider", "base_url", "model")}
    for name in LIMITS:
        values[name] = str(getattr(endpoint, name) or "")
    for name in PRICES:
        price = getattr(endpoint, name)
        values[name] = "" if price is None else f"{price.normalize():f}"
    return values if endpoint.own_window else values | {"window": ""}
