"""What one model call cost, in US dollars. None means that nobody knows."""

import asyncio
from decimal import Decimal

from runs.llm.exchange import Usage
from runs.models import Endpoint

MILLION = 1_000_000


async def cost_of(endpoint: Endpoint, usage: Usage) -> Decimal | None:
    if endpoint.recorded:
        return Decimal(0)
    if usage.cost is not None and usage.cost.is_finite() and 0 <= usage.cost < MILLION:
        return usage.cost
    cached = min(usage.cached_tokens, usage.input_tokens)
    if endpoint.input_price is not None and endpoint.output_price is not None:
        rate = endpoint.input_price if endpoint.cached_price is None else endpoint.cached_price
        fresh = (usage.input_tokens - cached) * endpoint.input_price
        return (fresh + cached * rate + usage.output_tokens * endpoint.output_price) / MILLION
    if not endpoint.base_url.startswith("https://"):  # No listed provider: spare the import.
        return None
    tokens = (usage.input_tokens, cached, usage.output_tokens)
    return await asyncio.to_thread(_list_price, endpoint, *tokens)


def _list_price(endpoint: Endpoint, sent: int, cached: int, received: int) -> Decimal | None:
    """By address, never by name alone: a local server's `gpt-oss` is not the hosted one."""
    import genai_prices  # Its table takes a third of a second to load.

    usage = genai_prices.Usage(input_tokens=sent, cache_read_tokens=cached, output_tokens=received)
    model = endpoint.model.removeprefix("models/")  # As Gemini lists them.
    try:
        found = genai_prices.calc_price(usage, model, provider_api_url=endpoint.base_url)
    except LookupError:
        return None
    # The table also gives 0 for a model that it lists with no price for tokens.
    free = model.endswith(":free") or not sent + received
    return found.total_price if found.total_price or free else None
