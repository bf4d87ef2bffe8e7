"""Web search through the service that an administrator set up."""

import json
from dataclasses import dataclass
from typing import Any

import httpx2

from projects.addresses import checked_url
from projects.errors import Refusal
from runs.web.services import SERVICES
from runs.web.transfer import HEADERS, body, line, status, within

SECONDS = 20.0
MOST_HITS = 10

_CHECK_ADDRESS = "An administrator should check the search service's address."
_CHECK_KEY = "An administrator should check the search key."
_LIMITED = "Try later, or have an administrator turn off server.limiter in settings.yml."
_USED_UP = "The plan's limit is reached. An administrator can raise it at Tavily."
_REMEDIES = {
    ("searxng", 401): _CHECK_KEY,
    ("searxng", 403): "An administrator should add json to search.formats in its settings.yml.",
    ("searxng", 429): _LIMITED,
    ("tavily", 400): "Try a shorter, plainer query.",
    ("tavily", 401): _CHECK_KEY,
    ("tavily", 403): _CHECK_KEY,
    ("tavily", 429): "There were too many searches. Try later.",
    ("tavily", 432): _USED_UP,
    ("tavily", 433): _USED_UP,
}


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    snippet: str
    date: str = ""  # As the service gives it.


async def search(
    provider: str, base_url: str, key: str, query: str, *, seconds: float | None = None
) -> list[Hit]:
    """The address is an administrator's own, so it may be private. No redirect is followed."""
    if provider not in SERVICES:
        raise Refusal(f"The search service must be one of: {', '.join(SERVICES)}.")
    name = SERVICES[provider].label
    request = _request(provider, base_url, key.strip(), line(query, 400))
    async with (
        within(SECONDS if seconds is None else seconds, f"The search at {name}"),
        httpx2.AsyncHTTPTransport() as transport,
    ):
        try:
            response = await transport.handle_async_request(request)
        except httpx2.ConnectError as error:
            raise Refusal(f"{name} cannot be reached: {error}. {_CHECK_ADDRESS}") from error
        response.request = request
        if not response.is_success:
            # The body is left out: a service may repeat the key in it.
            usual = "Try later." if response.is_server_error else _CHECK_ADDRESS
            remedy = _REMEDIES.get((provider, response.status_code), usual)
            raise Refusal(f"{name} answered {status(response)}. {remedy}")
        return _hits(await body(response), name)


def _request(provider: str, base_url: str, key: str, query: str) -> httpx2.Request:
    if not query:
        raise Refusal("The query is empty.")
    if not (key.isascii() and key.isprintable()) or (provider == "tavily" and not key):
        raise Refusal(f"The search key is missing or not valid. {_CHECK_KEY}")
    try:
        base = checked_url(base_url or SERVICES[provider].usual_url)
    except Refusal as refusal:
        raise Refusal(f"{refusal} {_CHECK_ADDRESS}") from refusal
    url = base.copy_with(path=base.path.rstrip("/").removesuffix("/search") + "/search")
    headers = HEADERS | ({"Authorization": f"Bearer {key}"} if key else {})
    if provider == "tavily":
        fields = {"query": query, "max_results": MOST_HITS}
        return httpx2.Request("POST", url, headers=headers, json=fields)
    url = url.copy_merge_params({"q": query, "format": "json"})
    return httpx2.Request("GET", url, headers=headers)


def _hits(data: bytes, name: str) -> list[Hit]:
    try:
        reply = json.loads(data)
        hits = [_hit(result) for result in reply["results"] if _is_link(result.get("url"))]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise Refusal(f"The reply is not {name}'s list of results. {_CHECK_ADDRESS}") from error
    # SearXNG answers 200 even when every engine behind it failed.
    if not hits and (failed := reply.get("unresponsive_engines")):
        raise Refusal(f"{name} found nothing, and engines failed: {line(failed, 300)}. Try later.")
    return hits[:MOST_HITS]


def _is_link(url: object) -> bool:
    return isinstance(url, str) and url.isprintable() and url.startswith(("http://", "https://"))


def _hit(result: dict[str, Any]) -> Hit:
    return Hit(
        line(result.get("title") or result["url"], 200),
        result["url"],
        line(result.get("content"), 500),
        line(result.get("publishedDate") or result.get("published_date"), 40),
    )
