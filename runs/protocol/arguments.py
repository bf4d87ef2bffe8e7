"""The door for all that a model sends: tolerant of spelling, strict about meaning."""

import json
import re
import unicodedata
from typing import Annotated, Any, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator

from projects.text import storable

Text = Annotated[str, AfterValidator(storable)]


def fold(name: str) -> str:
    """`filePath`, `file_path` and `ＦＩＬＥ-PATH` are one name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name)).casefold()


class Arguments(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        given = {fold(key): value for key, value in data.items() if value is not None}
        tidy = {}
        for name, field in cls.model_fields.items():
            if (value := data.get(name)) is None and (value := given.get(fold(name))) is None:
                continue
            tidy[name] = _as_list(value) if get_origin(field.annotation) is list else value
        return tidy


def _as_list(value: object) -> object:
    """Models send a list as a JSON string, and a list of one as the item itself."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            value = json.loads(value)
        except ValueError:
            return [value]
    if value == "":
        return []
    return value if isinstance(value, list) else [value]


def explain(error: ValidationError) -> str:
    problems = error.errors(include_input=False)
    return "; ".join(f"{'.'.join(map(str, p['loc'])) or 'arguments'}: {p['msg']}" for p in problems)
