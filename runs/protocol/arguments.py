"""The door for all that a model sends: tolerant of spelling, strict about meaning."""

import ast
import json
import re
import unicodedata
import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any, NoReturn, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator

from projects.text import storable


def narrow(text: str) -> str:
    """Full-width letters, digits and punctuation as their ordinary forms."""
    return unicodedata.normalize("NFKC", text)


Text = Annotated[str, AfterValidator(storable)]
Word = Annotated[Text, AfterValidator(lambda text: narrow(text).strip())]  # A name, not prose.

# What other agents' tools call the same thing, folded.
_ALIASES = {
    "path": ("filepath", "filename", "file", "targetfile"),
    "content": ("contents", "text", "filetext", "filecontent"),
    "old": ("oldstring", "oldstr", "oldtext"),
    "new": ("newstring", "newstr", "newtext"),
    "command": ("cmd",),
    "start": ("startline",),
    "end": ("endline",),
    "pattern": ("regex", "query"),
    "text": ("message", "answer", "content"),
    "conclusions": ("conclusion", "summary"),
    "depends_on": ("dependencies",),
}
_WRAPPERS = ("arguments", "args", "parameters", "input")
_PROSE = ("conclusions", "risks", "next_step", "findings", "reason")
_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
# A string, even one that is never closed, is matched whole so that nothing inside it is changed.
_SLIPS = re.compile(
    r'("(?:[^"\\]++|\\.)*+(?:"|\\?\Z))|[,，](?=\s*[}\]｝］])|([，：｛｝［］\u3000])', re.S
)


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """`filePath`, `file_path` and `ＦＩＬＥ-PATH` are one name."""
    return re.sub(r"[\W_]", "", narrow(name)).casefold()


def tool_name(given: str, offered: Iterable[str]) -> str | None:
    """Chat templates leak into names: `functions.run`, `functions.run:0`, `run<|channel|>`."""
    bare = re.sub(r"^(functions?|tools?|default_api)[.:/]|:\d+$|<\|.*", "", narrow(given).strip())
    return next((name for name in offered if fold(name) == fold(bare)), None)


def read_json(text: str) -> tuple[object, str]:
    """The value, and strict JSON for it. Raises `ValueError`.

    Nothing is ever added, so text that was cut off can never be read as a shorter whole.
    """
    try:
        with suppress(ValueError):
            if not isinstance(value := _STRICT.decode(text), str):
                return value, text
        value = _leniently(text)
        if isinstance(value, str):  # Encoded twice.
            value = _leniently(value)
        return value, storable(json.dumps(value, ensure_ascii=False))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


_STRICT = json.JSONDecoder(parse_constant=_no_constant)
_LENIENT = json.JSONDecoder(parse_constant=_no_constant, strict=False)


def _leniently(text: str) -> object:
    text = text.strip()
    if fenced := _FENCE.fullmatch(text):
        text = fenced[1].strip()
    if text.startswith(("{'", "['", "[{'")):
        # Only exactly what Python prints: its parser would also join 'a' 'b' and lose the quotes.
        with suppress(SyntaxError, ValueError, TypeError, MemoryError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if repr(value := ast.literal_eval(text)) == text:
                return _STRICT.decode(json.dumps(value))
    if text.startswith("{}{"):  # Some gateways open every call with empty arguments.
        text = text[2:]
    return _LENIENT.decode(_SLIPS.sub(lambda slip: slip[1] or narrow(slip[2] or ""), text))


class Arguments(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        if isinstance(data, list) and len(data) == 1:
            data = data[0]
        if not isinstance(data, dict):
            return data
        given: dict[str, list[object]] = {}
        for key, value in data.items():
            if value is not None:
                given.setdefault(fold(key), []).append(value)
        own, tidy = {fold(name) for name in cls.model_fields}, {}
        for name, field in cls.model_fields.items():
            values = [data[name]] if data.get(name) is not None else given.get(fold(name))
            aliases = (alias for alias in _ALIASES.get(name, ()) if alias not in own)
            if values := values or [value for alias in aliases for value in given.get(alias, ())]:
                if any(value != values[0] for value in values):
                    raise ValueError(f"{name} is given twice, with different values")
                if (value := _as_type(name, field.annotation, values[0])) is not None:
                    tidy[name] = value
        wrapped = [value for key in _WRAPPERS for value in given.get(key, ())]
        if not tidy and len(wrapped) == 1 and isinstance(inner := _decoded(wrapped[0]), dict):
            return cls._tidy(inner)  # type: ignore[operator]  # Pydantic binds it.
        return tidy


def _as_type(name: str, wanted: Any, value: object) -> object:
    if get_origin(wanted) is list:
        # Models send a list as a JSON string, and a list of one as the item itself.
        value = _decoded(value)
        items = [] if value == "" else value if isinstance(value, list) else [value]
        return [_as_type("", get_args(wanted)[0], item) for item in items]
    if wanted in (int, bool, int | None, bool | None):
        if isinstance(value, list) and len(value) < 2:
            value = value[0] if value else ""
        if isinstance(value, str):
            value = narrow(value).strip()
            return None if value.lower() in ("", "null", "none") else value
    if name in _PROSE and isinstance(value, list) and all(isinstance(v, str) for v in value):
        return "\n".join(value)
    return value


def _decoded(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{", "［", "｛")):
        with suppress(ValueError):
            return read_json(value)[0]
    return value


def explain(error: ValidationError) -> str:
    problems = error.errors(include_input=False)
    return "; ".join(f"{'.'.join(map(str, p['loc'])) or 'arguments'}: {p['msg']}" for p in problems)
