"""The site's settings for reaching the web."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from django.db import transaction

from projects.access import Actor, require_administrator
from projects.errors import Refusal, checked_text
from projects.events import record_site
from projects.models import Site
from projects.secrets import seal

SEARCH_PROVIDERS = {"searxng": "", "tavily": "https://api.tavily.com"}  # With default addresses.


def set_search(actor: Actor, provider: str, url: str = "", key: str = "") -> Site:
    """A blank provider turns search off. A blank key keeps the old one, at the same address."""
    require_administrator(actor)
    if provider and provider not in SEARCH_PROVIDERS:
        raise Refusal(f"The search provider is one of: {', '.join(SEARCH_PROVIDERS)}.")
    url = checked_text(url, "address", 500, required=False).strip().rstrip("/")
    url = provider and (url or SEARCH_PROVIDERS[provider])
    if provider and not url.startswith(("http://", "https://")):
        raise Refusal("Give the search service's address, starting with http:// or https://.")
    key = checked_text(key, "key", 1000, required=False).strip()
    with transaction.atomic():
        site = Site.objects.select_for_update().get()
        if key or url != site.search_url:
            site.sealed_search_key = seal(key) if key and provider else ""
        if provider == "tavily" and not site.sealed_search_key:
            raise Refusal("Tavily needs a key, and needs it again when its address changes.")
        site.search_provider, site.search_url = provider, url
        site.save()
        record_site(actor, "search.changed", provider=provider, url=url)
    return site


def set_allowed_hosts(actor: Actor, hosts: Sequence[str]) -> Site:
    """The hosts that may be reached although they are not public."""
    require_administrator(actor)
    names = sorted({_host(host) for host in hosts if host.strip()})
    with transaction.atomic():
        site = Site.objects.select_for_update().get()
        site.allowed_hosts = names
        site.save()
        record_site(actor, "hosts.changed", hosts=names)
    return site


def _host(given: str) -> str:
    name = checked_text(given, "host", 300).strip().lower()
    try:
        parts = urlsplit(f"//{name}")
        if parts.hostname and parts.netloc == name and parts.port != 0 and not set(name) & {*"@* "}:
            return name
    except ValueError:
        pass
    raise Refusal(f"{given!r} is not a host. Write it as wiki.internal or 10.0.0.5:8080.")
