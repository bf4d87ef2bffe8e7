"""The one rule on which addresses the server calls on a user's or a role's word."""

import socket
from collections.abc import AsyncIterable, AsyncIterator, Collection, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2

from projects.errors import Refusal
from projects.http.certificates import certificates
from projects.text import shorten

CONNECT_SECONDS = 8.0  # For each address of a name, so that a dead one leaves time for the next.

_PORTS = {"http": 80, "https": 443}
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# What `is_global` lets through in some or all versions of Python. The second is Azure's own host.
_SPECIAL = [
    ip_network(network)
    for network in ("192.0.0.0/24", "168.63.129.16/32", "192.88.99.0/24", "2001::/23", "3fff::/20")
]


def is_public(address: str | IPv4Address | IPv6Address) -> bool:
    """An IPv6 address that stands for an IPv4 address is judged as that address."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        inner = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if inner is not None:
            return is_public(inner)
        if ip not in _GLOBAL_UNICAST:
            return False
    return ip.is_global and not ip.is_multicast and not any(ip in net for net in _SPECIAL)


@dataclass(frozen=True)
class Target:
    """A URL that passed the rule, and the only IP addresses at which it may be called."""

    url: str
    host: str  # In ASCII: the name that a TLS certificate must bear.
    port: int
    addresses: tuple[str, ...]

    @property
    def host_header(self) -> str:
        return httpx2.URL(self.url).netloc.decode()

    def pinned(self, address: str) -> str:
        """The URL with one of `addresses` for its host, which leaves no name to look up again."""
        return str(httpx2.URL(self.url).copy_with(host=address))

    @asynccontextmanager
    async def open(
        self,
        method: str = "GET",
        *,
        headers: Mapping[str, str] | None = None,
        content: bytes | AsyncIterable[bytes] | None = None,
    ) -> AsyncIterator[httpx2.Response]:
        """One request, with the reply's body unread. It uses no proxy and follows no redirect.

        The caller limits the total time and handles `httpx2.HTTPError`.
        """
        has_tls = httpx2.URL(self.url).scheme == "https"
        async with httpx2.AsyncHTTPTransport(verify=has_tls and certificates()) as transport:
            for address in self.addresses:
                request = httpx2.Request(
                    method,
                    self.pinned(address),
                    headers={**(headers or {}), "Host": self.host_header},
                    content=content,
                    extensions={"sni_hostname": self.host, "timeout": {"connect": CONNECT_SECONDS}},
                )
                try:
                    response = await transport.handle_async_request(request)
                    break
                except (httpx2.ConnectError, httpx2.ConnectTimeout):
                    if address == self.addresses[-1]:
                        raise
            response.request = request
            async with aclosing(response):
                yield response


def checked_url(url: str) -> httpx2.URL:
    """The part of the rule that needs no network: http or https, a host, and no credentials."""
    try:
        parsed = httpx2.URL(url.strip())
        host = parsed.host
    except (httpx2.InvalidURL, ValueError) as error:
        raise Refusal(f"The address is not valid: {shorten(str(error), 200)}") from error
    if parsed.scheme not in _PORTS or not host:
        raise Refusal("The address must start with http:// or https:// and name a host.")
    if parsed.userinfo:
        raise Refusal("The address must not hold a user name or a password.")
    if parsed.port is not None and not 0 < parsed.port < 65536:
        raise Refusal("The address's port must be from 1 to 65535.")
    return parsed


def is_listed(host: str, port: int, allowed: Collection[str]) -> bool:
    """Whether an entry, `host` or `host:port`, names this host (in ASCII) and port."""
    for entry in map(str.strip, allowed):
        bare_ipv6 = entry.count(":") > 1 and not entry.startswith("[")
        try:
            # A scheme without a default port, so that ":80" is kept.
            listed = httpx2.URL(f"any://[{entry}]" if bare_ipv6 else f"any://{entry}")
        except (httpx2.InvalidURL, ValueError):
            continue
        if listed.raw_host.decode().rstrip(".") == host.rstrip(".") and listed.port in (None, port):
            return True
    return False


def resolve(url: str, allowed: Collection[str]) -> Target:
    """Look the host up once. Each of its addresses must be public, unless `allowed` lists it."""
    parsed = checked_url(url)
    host, port = parsed.raw_host.decode(), parsed.port or _PORTS[parsed.scheme]
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise Refusal(f"The host {shorten(host, 100)} was not found: {error}") from error
    addresses = tuple(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not is_listed(host, port, allowed) and not all(map(is_public, addresses)):
        raise Refusal(
            f"{parsed.netloc.decode()} is not a public address. "
            "An administrator can add it to the allowed hosts."
        )
    return Target(str(parsed), host, port, addresses)
