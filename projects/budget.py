"""The most that a run may spend, as people write and read it."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from projects.errors import Refusal
from projects.text import phrase

TOKENS, USD = "tokens", "usd"
_SMALLEST_USD = Decimal("0.000001")
_MOST = {TOKENS: 10**12, USD: 10**6}
_AMOUNT = r"((?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?|\.[0-9]+)"
_SCALE = {"": 1, "k": 10**3, "m": 10**6}


@dataclass(frozen=True)
class Budget:
    unit: str
    amount: Decimal

    def __str__(self) -> str:
        """`parse_budget` reads this back."""
        if self.unit == TOKENS:
            return phrase("1 token") if self.amount == 1 else phrase(f"{self.amount:,.0f} tokens")
        whole, _, fraction = f"{self.amount:,.6f}".partition(".")
        return f"${whole}.{fraction.rstrip('0'):0<2}"

    def columns(self) -> dict[str, object]:
        return {"budget_unit": self.unit, "budget_amount": self.amount}

    def as_json(self) -> dict[str, float]:
        return {self.unit: int(self.amount) if self.unit == TOKENS else float(self.amount)}


def make_budget(unit: str, amount: Decimal) -> Budget:
    step = Decimal(1) if unit == TOKENS else _SMALLEST_USD
    if not amount.is_finite() or not step <= amount <= _MOST[unit]:
        least, most = Budget(unit, step), Budget(unit, Decimal(_MOST[unit]))
        raise Refusal(f"A budget is between {least} and {most}.")
    if unit == TOKENS and amount % 1:
        raise Refusal("A budget in tokens is a whole number. For money, name the unit: usd.")
    return Budget(unit, amount.quantize(step))


def parse_budget(text: str) -> Budget:
    plain = "".join(unicodedata.normalize("NFKC", text[:100]).lower().split())
    if money := re.fullmatch(rf"\${_AMOUNT}|{_AMOUNT}(?:\$|usd)", plain):
        return make_budget(USD, Decimal((money[1] or money[2]).replace(",", "")))
    if tokens := re.fullmatch(rf"{_AMOUNT}([km]?)(?:tokens?)?", plain):
        return make_budget(TOKENS, Decimal(tokens[1].replace(",", "")) * _SCALE[tokens[2]])
    raise Refusal("Give the budget in tokens, such as 500k or 2m, or in dollars, such as 5usd.")
