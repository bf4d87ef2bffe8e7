"""The HTTP client for one address: its proxy, its certificates and its time to connect."""

from contextlib import suppress
from urllib.request import getproxies, proxy_bypass

import httpx2
import openai
from django.conf import settings

from runs.llm.exchange import ModelError


def http_client(url: httpx2.URL) -> httpx2.AsyncClient:
    """aiohttp carries the requests, because it parses HTTP in C. Raises `ModelError`."""
    try:
        certificates = httpx2.create_ssl_context()
    except OSError:
        raise ModelError("SSL_CERT_FILE names no file of certificates.", retry=False) from None
    seconds = settings.AGENCY_CONNECT_SECONDS
    return openai.DefaultAioHttpClient(
        # No call ever waits for a connection: only an endpoint's `max_in_flight` makes one wait.
        limits=httpx2.Limits(max_connections=0),  # To aiohttp, 0 is no limit and None is 100.
        # To aiohttp, `pool` is all of connecting: the name's look-up and a proxy's tunnel too.
        timeout=httpx2.Timeout(None, connect=seconds, pool=seconds),
        follow_redirects=False,
        verify=certificates,
        proxy=_proxy_for(url),
        trust_env=False,  # httpx would fail on any proxy variable that it dislikes, used or not.
    )


def _proxy_for(url: httpx2.URL) -> httpx2.Proxy | None:
    proxies = getproxies()
    scheme = url.scheme if url.scheme in proxies else "all"
    if scheme not in proxies or proxy_bypass(url.host) or proxy_bypass(url.netloc.decode()):
        return None
    address = proxies[scheme] if "://" in proxies[scheme] else f"http://{proxies[scheme]}"
    with suppress(httpx2.InvalidURL, ValueError):
        if (proxy := httpx2.Proxy(address)).url.scheme in ("http", "https"):
            return proxy
    # aiohttp would send a SOCKS proxy the request, key and all, as if it spoke HTTP.
    variable = f"{scheme.upper()}_PROXY"
    raise ModelError(
        f"The proxy in {variable} must have an http:// or https:// address.", retry=False
    )
