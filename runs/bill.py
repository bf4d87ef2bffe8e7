"""What a run's model calls used."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.contrib.postgres.aggregates import BoolOr
from django.db.models import Count, Min, Sum

from runs.models import Entry

_SUMMED = ("input_tokens", "cached_tokens", "output_tokens", "seconds")


@dataclass
class Bill:
    calls: int = 0
    input_tokens: int = 0  # Cached ones included.
    cached_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    estimated: bool = False  # The server reported no usage for some call.
    by_role: dict[str, "Bill"] = field(default_factory=dict)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def bills(run_ids: Iterable[UUID]) -> defaultdict[UUID, Bill]:
    """One query, however many runs."""
    calls = Entry.objects.filter(envelope__run__in=list(run_ids)).exclude(model="")
    rows: Any = calls.values("envelope__run", "envelope__role").annotate(
        count=Count("position"),
        first=Min("envelope_id"),
        guessed=BoolOr("estimated"),
        **{f"all_{name}": Sum(name) for name in _SUMMED},
    )
    found: defaultdict[UUID, Bill] = defaultdict(Bill)
    for row in rows.order_by("first"):
        whole = found[row["envelope__run"]]
        for bill in (whole, whole.by_role.setdefault(row["envelope__role"], Bill())):
            bill.calls += row["count"]
            bill.estimated |= row["guessed"]
            for name in _SUMMED:
                setattr(bill, name, getattr(bill, name) + row[f"all_{name}"])
    return found


def bill_of(run_id: UUID) -> Bill:
    return bills([run_id])[run_id]
