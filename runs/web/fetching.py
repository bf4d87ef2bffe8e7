"""One address as text."""

import asyncio
import time
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import unquote, urljoin

from django.conf import settings

from projects.addresses import checked_url, resolve
from projects.documents.isolation import isolated
from projects.errors import Refusal
from runs.web.transfer import HEADERS, body, line, status, within

MOST_REDIRECTS = 5
_ACCEPT = "text/html,application/xhtml+xml,*/*;q=0.8"


@dataclass(frozen=True)
class Page:
    url: str  # After redirects.
    title: str
    text: str
    note: str = ""  # Any trouble, and what was left out.


async def fetch(url: str, allowed: Collection[str], *, seconds: float | None = None) -> Page:
    """The main text at `url`. `seconds` covers the redirects, the download and the parsing."""
    seconds = settings.AGENCY_FETCH_SECONDS if seconds is None else seconds
    deadline = time.monotonic() + seconds
    async with within(seconds, "The request"):
        url, content_type, data = await _download(url, allowed)
        left = deadline - time.monotonic()
        found = await asyncio.to_thread(
            isolated, "runs.web.extraction:read", data, url, content_type, seconds=left + 0.1
        )
    if not found.readable:
        raise Refusal(f"Nothing could be read at this address. {found.note}")
    parsed = checked_url(url)
    name = unquote(parsed.path.rstrip("/").rpartition("/")[2]) or parsed.host
    return Page(url, line(found.title or name, 200), found.text, found.note)


async def _download(url: str, allowed: Collection[str]) -> tuple[str, str, bytes]:
    for hop in range(MOST_REDIRECTS + 1):
        try:
            target = await asyncio.to_thread(resolve, url, allowed)
        except Refusal as refusal:
            if hop:
                raise Refusal(f"The page redirects to {line(url, 200)}. {refusal}") from refusal
            raise
        async with target.open(headers={**HEADERS, "Accept": _ACCEPT}) as response:
            if response.is_success:
                return target.url, response.headers.get("Content-Type", ""), await body(response)
            if not response.has_redirect_location:
                where = f" at {line(url, 200)}" if hop else ""
                raise Refusal(f"{status(response)}{where}.")
            try:
                url = urljoin(target.url, response.headers["Location"])
            except ValueError as error:
                raise Refusal("The page redirects to an address that is not valid.") from error
    raise Refusal(f"The page redirects more than {MOST_REDIRECTS} times.")
