"""A budget as JSON."""

from decimal import Decimal
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from projects.budget import TOKENS, USD, Budget, make_budget
from projects.errors import Refusal


def _only(unit: str, kind: str) -> dict[str, Any]:
    properties = {unit: {"type": kind}}
    shape = {"type": "object", "properties": properties, "additionalProperties": False}
    return shape | {"required": [unit]}


_UNITS = [_only(TOKENS, "integer"), _only(USD, "number")]


@extend_schema_field({"oneOf": _UNITS})
class ShownBudget(serializers.Field[Any, Any, Any, Any]):
    def to_representation(self, value: Budget) -> dict[str, float]:
        return value.as_json()


@extend_schema_field({"oneOf": [{"type": "integer", "minimum": 1}, *_UNITS]})
class BudgetField(serializers.Field[Any, Any, Any, Any]):
    def to_internal_value(self, data: Any) -> Budget:
        parts = list(data.items()) if isinstance(data, dict) else [(TOKENS, data)]
        match parts:
            case [("tokens" | "usd" as unit, amount)] if type(amount) in (int, float):
                try:
                    return make_budget(unit, Decimal(str(amount)))
                except Refusal as refusal:
                    raise serializers.ValidationError(str(refusal)) from None
        raise serializers.ValidationError('A budget is {"tokens": N}, {"usd": N} or N tokens.')
