"""Checking what a person gives for an endpoint, and putting it on a row that is not yet saved."""

import re
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from itertools import chain, count
from typing import Any

from django.conf import settings

from projects.errors import Conflict, Refusal, checked_text
from projects.http.url_parts import url_parts
from projects.secrets import seal
from runs.llm.providers import PROVIDERS, provider_of
from runs.models import Endpoint

LIMITS = {
    "window": ("window", 256, 100_000_000),
    "max_output": ("output limit", 16, 10_000_000),
    "max_in_flight": ("number of calls in flight", 1, 10_000),
}
PRICES = ("input_price", "cached_price", "output_price")
MARKS = ("is_default", "is_lighter")
SETTINGS = ("name", "provider", "base_url", "model", *LIMITS, *PRICES, *MARKS)


def configured_model() -> tuple[str, str] | None:
    """The address and the model that this process's settings name."""
    if not settings.AGENCY_MODEL or not (settings.OPENAI_BASE_URL or settings.OPENAI_API_KEY):
        return None
    try:
        address = address_in({"base_url": settings.OPENAI_BASE_URL, "provider": "openai"})
    except Refusal as refusal:
        raise Refusal(f"OPENAI_BASE_URL: {refusal}") from None
    return address, settings.AGENCY_MODEL


def apply_fields(endpoint: Endpoint, fields: Mapping[str, Any]) -> None:
    place, provider = endpoint.place, endpoint.provider
    apply_access(endpoint, fields)
    if "model" in fields:
        endpoint.model = _line(fields["model"], "model", 200)
    if (endpoint.place, endpoint.provider) != (place, provider):
        # What was learnt belongs to the old model.
        endpoint.kind, endpoint.window = "", endpoint.window if endpoint.own_window else None
    if endpoint.place != place:
        endpoint.environment_key = ""
    if "name" in fields:
        _name(endpoint, fields["name"])
    _apply_limits(endpoint, fields)
    _apply_prices(endpoint, fields)
    for name in fields.keys() & MARKS:
        setattr(endpoint, name, fields[name])


def apply_access(endpoint: Endpoint, fields: Mapping[str, Any]) -> None:
    """The provider, the address and the key. A `key` of None keeps the stored one."""
    chosen = fields.get("provider")
    if chosen and chosen not in PROVIDERS:
        raise Refusal(f"The provider is one of: {', '.join(PROVIDERS)}.")
    address = address_in(fields, endpoint.base_url)
    moved = address != endpoint.base_url
    if chosen or moved:
        endpoint.provider = chosen or provider_of(address).key
    key = fields.get("key")
    if key is None and moved and endpoint.has_key:
        raise Refusal("A key goes only to the address that it was given for. Give the key again.")
    if key is not None:
        endpoint.sealed_key = seal(_key(key))
    endpoint.base_url = address
    hosted = provider_of(address)
    if hosted.needs_key and chosen and chosen not in (hosted.key, "other"):
        # Or a key for the new provider would go to the old one's address.
        raise Refusal(f"That address is {hosted.label}'s. Clear it, or choose that provider.")
    if hosted.needs_key and not endpoint.has_key:
        raise Refusal(f"{hosted.label} needs a key.")
    endpoint.sealed_key = endpoint.sealed_key or seal("")


def address_in(fields: Mapping[str, Any], stored: str = "") -> str:
    """The one that is given, or the stored one. A blank one is the provider's usual address."""
    text = fields.get("base_url", stored).strip()
    if stored and text == stored:
        return stored
    provider = PROVIDERS.get(fields.get("provider", ""))
    if not (text := text or (provider.base_url if provider else "")):
        raise Refusal("Give the server's address, which usually ends in /v1, or a provider.")
    checked_text(text, "address", 500)
    if not (parts := url_parts(text)) or " " in text or not text.isprintable():
        raise Refusal("The address must look like https://host/v1 or http://host:8000/v1.")
    if "@" in parts.netloc or "?" in text or "#" in text:  # It is shown, so it holds no secret.
        raise Refusal("The address cannot hold a user, a password, ? or #. A key goes in the key.")
    return text.rstrip("/").removesuffix("/chat/completions")


def free_name(model: str) -> str:
    """Not even a deleted endpoint's: a role may still name that, and mean another provider."""
    taken, stem = set(Endpoint.objects.values_list("name", flat=True)), model[:90].strip()
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(name for name in names if name not in taken)


def _name(endpoint: Endpoint, name: str) -> None:
    if not name.strip():
        endpoint.name = endpoint.name or free_name(endpoint.model)
        return
    endpoint.name = _line(name, "name", 100)
    if Endpoint.usable().filter(name=endpoint.name).exclude(pk=endpoint.pk).exists():
        raise Conflict(f"Another endpoint is named {endpoint.name!r}.")


def _apply_limits(endpoint: Endpoint, fields: Mapping[str, Any]) -> None:
    for name, (words, least, most) in LIMITS.items():
        value = fields.get(name)
        if value is not None and not least <= value <= most:
            raise Refusal(f"The {words} is between {least:,} and {most:,}.")
        learnt = name == "window" and value is None and not endpoint.own_window
        if name in fields and not learnt:
            setattr(endpoint, name, value)
    if "window" in fields:
        endpoint.own_window = fields["window"] is not None
    if endpoint.own_window and (endpoint.max_output or 0) >= (endpoint.window or 0):
        raise Refusal("The output limit must be less than the window, which holds the prompt too.")


def _apply_prices(endpoint: Endpoint, fields: Mapping[str, Any]) -> None:
    for name in fields.keys() & PRICES:
        setattr(endpoint, name, _price(fields[name], name.replace("_", " ")))
    given = {name for name in PRICES if getattr(endpoint, name) is not None}
    if given and not given >= {"input_price", "output_price"}:
        raise Refusal("Give both the input price and the output price, or no price at all.")


def _price(value: object, words: str) -> Decimal | None:
    if value is None or value == "":
        return None
    try:
        price = Decimal(str(value).strip().removeprefix("$"))
        rounded = price.quantize(Decimal("0.000001"))
        if price == 0 or 0 < rounded <= 100_000:
            return abs(rounded)
    except InvalidOperation:
        pass
    raise Refusal(f"The {words} is in dollars for a million tokens: 0, or 0.000001 to 100000.")


def _key(text: str) -> str:
    if not re.fullmatch(r"[!-~]{0,8000}", text.strip()):
        raise Refusal("The key holds a space or a letter that no key has, or is far too long.")
    return text.strip()


def _line(text: str, name: str, limit: int) -> str:
    text = checked_text(text.strip(), name, limit)
    if not text.isprintable():
        raise Refusal(f"The {name} must be one line of plain text.")
    return text
