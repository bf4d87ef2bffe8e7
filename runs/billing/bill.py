"""What model calls used and cost: for a run, a role, a day or a project."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.db.models import Count, F, Min, Q, QuerySet, Sum
from django.db.models.functions import Trunc

from projects.budget import TOKENS, Budget
from projects.errors import Refusal
from projects.models import Project
from projects.sql.prepared import prepared
from projects.text import phrase
from runs.billing.prices import MILLION
from runs.models import Entry

PERIODS = ("day", "week", "month")
Totals = tuple[Any, ...]  # A key, a role, and the figures of `_TOTALS`.

_UNPRICED = Q(cost=None)
_TOTALS = {
    "calls": Count("position"),
    "failed_calls": Count("position", filter=Q(failed=True)),
    "estimated_calls": Count("position", filter=Q(estimated=True)),
    "unpriced_calls": Count("position", filter=_UNPRICED),
    "unpriced_tokens": Sum(F("input_tokens") + F("output_tokens"), filter=_UNPRICED, default=0),
    **{
        name: Sum(name, default=0)
        for name in ("input_tokens", "cached_tokens", "output_tokens", "seconds", "cost")
    },
}


@dataclass
class Bill:
    # Dollars for a million tokens. A money budget counts calls of unknown price at this rate, so
    # that it still bounds them. No cost is ever shown at it.
    ASSUMED_PRICE = 10

    calls: int = 0  # Failed ones included.
    failed_calls: int = 0
    estimated_calls: int = 0  # The server reported no usage for them.
    unpriced_calls: int = 0
    unpriced_tokens: int = 0
    input_tokens: int = 0  # Cached ones included.
    cached_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    cost: Decimal = Decimal(0)  # Of the priced calls only. Show `usd` or `money`.
    by_role: dict[str, "Bill"] = field(default_factory=dict)

    @classmethod
    def of_call(cls, call: Entry) -> "Bill":
        unpriced = call.cost is None
        return cls(
            calls=1,
            failed_calls=int(call.failed),
            estimated_calls=int(call.estimated),
            unpriced_calls=int(unpriced),
            unpriced_tokens=call.input_tokens + call.output_tokens if unpriced else 0,
            input_tokens=call.input_tokens,
            cached_tokens=call.cached_tokens,
            output_tokens=call.output_tokens,
            seconds=call.seconds,
            cost=call.cost or Decimal(0),
        )

    def add(self, part: "Bill", role: str = "") -> None:
        for name in _TOTALS:
            setattr(self, name, getattr(self, name) + getattr(part, name))
        if role:
            self.by_role.setdefault(role, Bill()).add(part)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def roles(self) -> list[tuple[str, "Bill"]]:
        """In a template, a role named "items" would hide the dictionary's method."""
        return list(self.by_role.items())

    @property
    def estimated(self) -> bool:
        return bool(self.estimated_calls)

    @property
    def usd(self) -> Decimal | None:
        return None if self.unpriced_calls else self.cost

    @property
    def known_usd(self) -> Decimal | None:
        """The least that it cost."""
        return self.cost or self.usd

    @property
    def money(self) -> str:
        if self.known_usd is None:
            return phrase("unknown")
        if self.cost >= 1 or not self.cost:
            figure = f"${self.cost:,.2f}"
        else:
            figure = f"${self.cost:.4f}" if self.cost >= Decimal("0.00005") else "<$0.0001"
        return phrase(f"{figure} + unknown") if self.unpriced_calls else figure

    def against(self, budget: Budget) -> Budget:
        """What this takes from a budget, in the budget's unit."""
        assumed = Decimal(self.unpriced_tokens * self.ASSUMED_PRICE) / MILLION
        amount = Decimal(self.tokens) if budget.unit == TOKENS else self.cost + assumed
        return Budget(budget.unit, amount)

    def share_of(self, budget: Budget) -> Decimal:
        return self.against(budget).amount / budget.amount


@dataclass
class Period:
    start: date
    bill: Bill


def model_calls() -> QuerySet[Entry]:
    return Entry.objects.exclude(model="")


def calls_of(run_id: UUID) -> QuerySet[Entry]:
    calls = model_calls().filter(envelope__run=run_id).select_related("envelope", "endpoint")
    calls = calls.defer("step", "envelope__payload", "envelope__result")
    # One whole number, which the API can page by.
    return calls.annotate(place=F("envelope_id") * MILLION + F("position")).order_by("place")


def bills(run_ids: Iterable[UUID]) -> defaultdict[UUID, Bill]:
    """One query, however many runs."""
    calls = model_calls().filter(envelope__run__in=list(run_ids))
    return _grouped(_totals(calls, F("envelope__run")))


def bill_of(run_id: UUID) -> Bill:
    return _grouped(_totals_of(run=run_id))[run_id]


def usage_of(project: Project, by: str) -> tuple[Bill, list[Period]]:
    """All of the project's calls, and those of each period in the current zone, newest first."""
    if by not in PERIODS:
        raise Refusal(f"`by` is one of: {', '.join(PERIODS)}.")
    calls = model_calls().filter(envelope__run__project=project)
    periods = _grouped(_totals(calls, Trunc("created_at", by)))
    whole = Bill()
    for bill in periods.values():
        for role, part in bill.by_role.items():
            whole.add(part, role)
    return whole, [Period(start.date(), periods[start]) for start in sorted(periods, reverse=True)]


@prepared
def _totals_of(*, run: UUID) -> QuerySet[Entry, Totals]:
    return _totals(model_calls().filter(envelope__run=run), F("envelope__run"))


def _totals(calls: QuerySet[Entry], key: object) -> QuerySet[Entry, Totals]:
    totals = {f"all_{name}": total for name, total in _TOTALS.items()}
    groups: Any = calls.values(key=key, role=F("envelope__role"))
    ordered = groups.annotate(first=Min("envelope_id"), **totals).order_by("first")
    return ordered.values_list("key", "role", *totals)  # type: ignore[no-any-return]


def _grouped(rows: Iterable[Totals]) -> defaultdict[Any, Bill]:
    found: defaultdict[Any, Bill] = defaultdict(Bill)
    for key, role, *totals in rows:
        found[key].add(Bill(**dict(zip(_TOTALS, totals, strict=True))), role)
    return found
