"""Sending, beside the worker's jobs and not among them, so that no receiver can hold up a run."""

import asyncio
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
from django.conf import settings
from django.db import Error as DatabaseError

from projects.addresses import resolve
from projects.errors import Refusal
from projects.models import Site
from projects.secrets import unseal
from projects.text import shorten, storable
from runs.bridge import bridge
from runs.models import WebhookDelivery
from runs.webhooks.claims import Outcome, claim, release, settle
from runs.webhooks.signing import signed_headers

AT_ONCE = 32
LOOK_EVERY = 0.5
_lookups = ThreadPoolExecutor(AT_ONCE, "webhook-dns")  # A dead name server must not block others.
log = logging.getLogger(__name__)


async def send_webhooks() -> None:
    """Runs until cancelled. A webhook gets one request at a time from each worker."""
    sending: dict[int, asyncio.Task[None]] = {}
    try:
        while True:
            sending = {webhook: task for webhook, task in sending.items() if not task.done()}
            with suppress(DatabaseError):  # The worker's other loops report it.
                for delivery in await bridge(claim, list(sending), AT_ONCE - len(sending)):
                    sending[delivery.webhook_id] = asyncio.create_task(_deliver(delivery))
            if sending:
                await asyncio.wait(
                    sending.values(), timeout=LOOK_EVERY, return_when=asyncio.FIRST_COMPLETED
                )
            else:
                await asyncio.sleep(LOOK_EVERY)
    finally:
        for task in sending.values():
            task.cancel()
        await asyncio.gather(*sending.values(), return_exceptions=True)


async def _deliver(delivery: WebhookDelivery) -> None:
    started = time.monotonic()
    try:
        site = await bridge(Site.objects.get)
        outcome = await _attempt(delivery, site.allowed_hosts)
        await bridge(settle, delivery, outcome, time.monotonic() - started)
    except asyncio.CancelledError:
        await bridge(release, delivery)
        raise
    except Exception as error:  # It comes due again, unless its project was deleted.
        log.warning("A webhook's attempt was not recorded (%s).", type(error).__name__)


async def _attempt(delivery: WebhookDelivery, allowed: list[str]) -> Outcome:
    webhook, seconds = delivery.webhook, settings.AGENCY_WEBHOOK_SECONDS
    headers = {"Content-Type": "application/json", "User-Agent": "Agency"}
    try:
        async with asyncio.timeout(seconds):
            loop = asyncio.get_running_loop()
            target = await loop.run_in_executor(_lookups, resolve, webhook.url, allowed)
            secret = unseal(webhook.sealed_secret)
            headers |= signed_headers(secret, str(delivery.message_id), delivery.body)
            async with target.open("POST", headers=headers, content=delivery.body.encode()) as got:
                return _outcome(got)
    except TimeoutError:
        return Outcome(error=f"No answer within {seconds:g} seconds.")
    except Refusal as refusal:
        return Outcome(error=str(refusal))
    except (httpx2.HTTPError, OSError) as error:
        cause = storable(shorten(str(error) or type(error).__name__, 200))
        return Outcome(error=f"The connection failed: {cause}")


def _outcome(response: httpx2.Response) -> Outcome:
    """The body is never read: the log must not become a way to read other servers."""
    code = response.status_code
    if response.is_success:
        return Outcome(code)
    wanted = response.headers.get("Retry-After", "")
    error = f"It answered {code}."
    if response.is_redirect:
        error += " Redirects are not followed."
    return Outcome(code, error, int(wanted) if wanted.isdecimal() and len(wanted) < 10 else 0)
