"""The links at the top of a page."""

from collections.abc import Mapping
from typing import NamedTuple

from django import template
from django.urls import reverse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from projects.access import Actor, Level, may

register = template.Library()

# By the name of their route.
_PROJECT = {
    "project": _("Requests"),
    "files": _("Files"),
    "history": _("History"),
    "checks": _("Checks"),
    "rules": _("Rules and memory"),
    "roles": _("Roles"),
    "audit": _("Audit"),
    "usage": _("Usage"),
    "settings": _("Settings"),
}
_SETTINGS = {
    "settings": _("General"),
    "members": _("Members"),
    "schedules": _("Schedules"),
    "environment": _("Variables and setup"),
    "upstream": _("Upstream"),
    "webhooks": _("Webhooks"),
    "retiring": _("Archive or delete"),
}
_ADMINISTRATION = {
    "endpoints": _("Endpoints"),
    "users": _("Users"),
    "site-roles": _("Roles"),
    "site-web": _("Web"),
    "site-audit": _("Site audit"),
}
_LIES_UNDER = {
    "requests": "project",
    "webhook": "webhooks",
    "endpoint": "endpoints",
    "new-endpoint": "endpoints",
}


class Tab(NamedTuple):
    address: str
    label: str | Promise
    current: bool


@register.simple_tag(takes_context=True)
def project_links(context: template.Context) -> list[Tab]:
    tab = _LIES_UNDER.get(context["tab"], context["tab"])
    return _links(_PROJECT, tab, context["project"].slug)


@register.simple_tag(takes_context=True)
def settings_links(context: template.Context) -> list[Tab]:
    project, labels = context["project"], dict(_SETTINGS)
    if not may(Actor.of(context["user"]), project, Level.OWNER):
        del labels["webhooks"]
    return _links(labels, _route(context), project.slug)


@register.simple_tag(takes_context=True)
def administration_links(context: template.Context) -> list[Tab]:
    """None outside the administrators' own pages."""
    route = _route(context)
    return _links(_ADMINISTRATION, route) if route in _ADMINISTRATION else []


def _route(context: template.Context) -> str:
    match = context["request"].resolver_match
    name = str(match.url_name) if match else ""
    return _LIES_UNDER.get(name, name)


def _links(labels: Mapping[str, str | Promise], current: str, *args: str) -> list[Tab]:
    return [Tab(reverse(name, args=args), text, name == current) for name, text in labels.items()]
