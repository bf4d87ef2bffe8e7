"""The endpoint that a process's settings name. It is stored, so that any worker can use it."""

from django.conf import settings

from projects.access import TERMINAL
from projects.events import record_site
from projects.secrets import seal, unseal
from runs.llm.providers import provider_of
from runs.models import Endpoint
from runs.operations.endpoint_fields import configured_model, free_name
from runs.operations.endpoints import save_endpoint
from runs.operations.site import site_locked


def configured_endpoint() -> Endpoint | None:
    """Unsaved, and untested."""
    if (place := configured_model()) is None:
        return None
    base_url, model, key = *place, seal(settings.OPENAI_API_KEY)
    provider = provider_of(base_url).key
    return Endpoint(
        provider=provider, base_url=base_url, model=model, sealed_key=key, environment_key=key
    )


def endpoint_from_environment(*, for_site: bool = False) -> Endpoint | None:
    """A server's or a worker's is `for_site`: the default, unless an administrator chose one.

    What was learnt or edited stays. So does a key that was mended on the page, until the one in
    the settings changes.
    """
    if (named := configured_endpoint()) is None:
        return None
    with site_locked():
        endpoint = _stored(named, for_site) or named
        news = {}
        if endpoint is named:
            endpoint.name = free_name(named.model)
        elif unseal(endpoint.environment_key) != named.key:
            endpoint.sealed_key = endpoint.environment_key = named.sealed_key
            news["key_changed"] = True
        free = for_site and not Endpoint.objects.filter(is_chosen=True).exists()
        if free and not endpoint.is_default:
            endpoint.is_default = news["is_default"] = True
        if endpoint is named or news:
            save_endpoint(endpoint)
            kind = "endpoint.added" if endpoint is named else "endpoint.changed"
            about = {"endpoint": endpoint.pk, "name": endpoint.name, "from_environment": True}
            record_site(TERMINAL, kind, **about, **news)
    return endpoint


def _stored(named: Endpoint, for_site: bool) -> Endpoint | None:
    rows = Endpoint.usable().filter(base_url=named.base_url, model=named.model)
    found = list(rows.exclude(environment_key="").order_by("-is_default", "id"))
    if for_site:
        return next(iter(found), None)
    # One command's key must not replace the key that everyone else's runs use.
    same = [row for row in found if unseal(row.environment_key) == named.key]
    return next(iter(same or [row for row in found if not row.is_default]), None)
