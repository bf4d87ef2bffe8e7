"""The HTTP session for one address: its proxy, its certificates and its time to connect."""

from contextlib import suppress
from ssl import SSLContext
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2
from django.conf import settings

from projects.http.certificates import certificates
from runs.llm.exchange import ModelError


def http_url(text: str) -> httpx2.URL | None:
    with suppress(httpx2.InvalidURL, ValueError):
        url = httpx2.URL(text)
        if url.scheme in ("http", "https") and url.host and (url.port or 1) < 2**16:
            return url
    return None


def open_session(url: httpx2.URL) -> aiohttp.ClientSession:
    """aiohttp carries the requests, because it parses HTTP in C. Raises `ModelError`."""
    proxy = _proxy_for(url)
    secure = "https" in (url.scheme, proxy and proxy.scheme)
    return aiohttp.ClientSession(
        # No call ever waits for a connection: only an endpoint's `max_in_flight` makes one wait.
        connector=aiohttp.TCPConnector(
            limit=0, keepalive_timeout=5, ssl=_certificates() if secure else True
        ),
        # This is all of connecting: the name's look-up and a proxy's tunnel too.
        timeout=aiohttp.ClientTimeout(connect=settings.AGENCY_CONNECT_SECONDS),
        # Not the key: a proxy gets these too, outside the tunnel.
        headers={"Accept": "application/json", "User-Agent": "Agency"},
        proxy=str(proxy) if proxy else None,
    )


def _certificates() -> SSLContext:
    try:
        return certificates()
    except httpx2.ConnectError as error:
        raise ModelError(str(error), retry=False) from None


def _proxy_for(url: httpx2.URL) -> httpx2.URL | None:
    """Not aiohttp's own choice, which ignores ALL_PROXY and would also send ~/.netrc."""
    proxies = getproxies()
    scheme = url.scheme if url.scheme in proxies else "all"
    if scheme not in proxies or proxy_bypass(url.host) or proxy_bypass(url.netloc.decode()):
        return None
    address = proxies[scheme] if "://" in proxies[scheme] else f"http://{proxies[scheme]}"
    if proxy := http_url(address):
        return proxy
    # aiohttp would send a SOCKS proxy the request, key and all, as if it spoke HTTP.
    variable = f"{scheme.upper()}_PROXY"
    raise ModelError(
        f"The proxy in {variable} must have an http:// or https:// address.", retry=False
    )
