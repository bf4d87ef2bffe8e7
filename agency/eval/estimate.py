"""What the work that is left may cost."""

import asyncio
from collections.abc import Sequence
from decimal import ROUND_UP, Decimal

from agency.eval.trials import Trial
from projects.budget import Budget
from runs.billing.bill import Bill
from runs.billing.prices import cost_of
from runs.llm.exchange import Usage
from runs.models import Endpoint

# Assumed, for one small request: calls, and each call's tokens in and out.
_CALLS = {"team": 14, "single": 6}
_SENT, _RECEIVED = 3000, 400


def estimate(trials: Sequence[Trial], endpoint: Endpoint, budget: Budget) -> str:
    """In words. Blank if nothing is left to pay for."""
    total, requests = Bill(), 0
    for trial in trials:
        if not (left := trial.requests_left()):
            continue
        material = "".join([*left, *trial.case.files.values(), *trial.case.pages.values()])
        sent = _SENT + min(len(material.encode()) // 4, 30_000)
        cost = asyncio.run(cost_of(endpoint, Usage(sent, 0, _RECEIVED)))
        calls = _CALLS[trial.arm] * len(left)
        requests += len(left)
        total.input_tokens += calls * sent
        total.output_tokens += calls * _RECEIVED
        total.cost += calls * (cost or 0)
        total.unpriced_calls += cost is None
    if not requests:
        return ""
    dollars = total.cost.quantize(Decimal("0.01"), ROUND_UP)
    price = "at a price that is not known" if total.unpriced_calls else f"or ${dollars:,}"
    return (
        f"Requests left for {endpoint.model} at {endpoint.base_url}: {requests}.\n"
        f"Estimate: about {round(total.tokens, -3):,} tokens, {price}. That is a rough guess: "
        "rework and reasoning can multiply it.\n"
        f"Limit: {budget} for each request, which is "
        f"{Budget(budget.unit, budget.amount * requests)} in all. Calls in flight can pass it."
    )
