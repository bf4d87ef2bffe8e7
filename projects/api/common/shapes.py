"""What all serializers share.

`Input` refuses a field that it does not know: a misspelt `checks` must not drop a safeguard.
`Output` always has every field, and text that may be absent is null, never "".
(A docstring on either would become the description of each of its subclasses in the schema.)
"""

from collections.abc import Mapping
from copy import copy
from difflib import get_close_matches
from typing import Any

from rest_framework import serializers

Fields = dict[str, serializers.Field[Any, Any, Any, Any]]
_OUTPUT_FIELDS: dict[type, Fields] = {}


class Text(serializers.CharField):
    """A string exactly as it was sent. The operation judges its length and content."""

    default_error_messages = {"invalid": "This must be a string."}

    def __init__(self, **options: Any) -> None:
        super().__init__(trim_whitespace=False, allow_blank=True, **options)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return super().run_validation("" if data is None and self.allow_null else data)

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return data


class Input(serializers.Serializer[Any]):
    def to_internal_value(self, data: Any) -> Any:
        names = data if isinstance(data, Mapping) else ()
        if unknown := [name for name in names if name not in self.fields]:
            raise serializers.ValidationError({name: [self._hint(name)] for name in unknown[:20]})
        return super().to_internal_value(data)

    def _hint(self, name: str) -> str:
        if close := get_close_matches(name[:100], list(self.fields), n=1):
            return f"There is no such field. Did you mean {close[0]}?"
        return f"There is no such field. This takes {', '.join(self.fields) or 'none'}."


class Output(serializers.ModelSerializer[Any]):
    def get_fields(self) -> Fields:
        """Working them out from the model costs more than all the rest of an answer."""
        if (known := _OUTPUT_FIELDS.get(type(self))) is None:
            known = _OUTPUT_FIELDS[type(self)] = self._work_out_fields()
        return {name: copy(field) for name, field in known.items()}

    def _work_out_fields(self) -> Fields:
        fields = super().get_fields()
        for field in fields.values():
            field.required = True
            if isinstance(field, serializers.CharField | serializers.ChoiceField):
                field.allow_null, field.allow_blank = field.allow_null or field.allow_blank, False
        return fields

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return {
            name: None if value == "" and self.fields[name].allow_null else value
            for name, value in super().to_representation(instance).items()
        }


class Words(Input):
    text = Text()
