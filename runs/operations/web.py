"""The site's settings for reaching the web."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from projects.access import Actor, require_administrator
from projects.errors import Refusal, checked_text
from projects.events import record_site
from projects.models import Site
from projects.secrets import seal
from runs.operations.site import site_locked
from runs.web.services import SERVICES


def set_search(actor: Actor, provider: str | None, url: str | None = None, key: str = "") -> Site:
    """A blank provider turns search off, and None keeps the provider or its address.

    One service's address is never kept for another, whose key it would get. A blank key keeps the
    old one, at the same address.
    """
    require_administrator(actor)
    key = checked_text(key, "key", 1000, required=False).strip()
    with site_locked() as site:
        if provider is None:
            provider = site.search_provider
        if url is None:
            url = site.search_url if provider == site.search_provider else ""
        url = _search_address(provider, url)
        if key or url != site.search_url:
            site.sealed_search_key = seal(key) if key and provider else ""
        if provider == "tavily" and not site.sealed_search_key:
            raise Refusal("Tavily needs a key, and needs it again when its address changes.")
        site.search_provider, site.search_url = provider, url
        site.save()
        record_site(actor, "search.changed", provider=provider, url=url)
    return site


def _search_address(provider: str, given: str) -> str:
    if not provider:
        return ""
    if provider not in SERVICES:
        raise Refusal(f"The search provider is one of: {', '.join(SERVICES)}.")
    url = checked_text(given, "address", 500, required=False).strip().rstrip("/")
    url = url or SERVICES[provider].usual_url
    if not url.startswith(("http://", "https://")):
        raise Refusal("Give the search service's address, starting with http:// or https://.")
    return url


def set_allowed_hosts(actor: Actor, hosts: Sequence[str]) -> Site:
    """The hosts that may be reached although they are not public."""
    require_administrator(actor)
    names = sorted({_host(host) for host in hosts if host.strip()})
    with site_locked() as site:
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
