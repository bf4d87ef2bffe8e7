"""Whether a delivered file in a structured format parses."""

import json
import re
import tomllib
from collections.abc import Callable
from pathlib import PurePosixPath
from xml.parsers import expat

import yaml

from runs.gate.code.python import syntax

_JSON_WITH_COMMENTS = re.compile(
    r"\.jsonc$|(^|/)\.(vscode|devcontainer|zed)/"
    r"|(^|/)([tj]sconfig|\.?devcontainer|\.\w+rc|deno|biome|turbo|nx|tslint|typedoc|cspell|renovate"
    r"|wrangler|rush|api-extractor|pyrightconfig|appsettings|launchSettings|language-configuration)"
    r"([.-][^/]*)?\.json$"
)
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING}|/\*(?!.*?\*/).*)|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING}|[\[{{,]\s*+,)|,(?=\s*+[\]}}])")
# Jinja, Go and Handlebars tags, then ERB. `${{ }}` in a workflow is plain YAML.
_TEMPLATE_TAG = re.compile(r"(?<!\$)\{\{[-~]?\s*+[\w.$(#/>!]|\{%[-+]?\s*+[a-z]|<%[=-]?\s")
_VARIABLE = re.compile(r"\$\{\w")
_YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_DEEPEST_YAML = 500  # The scanner's time is quadratic in the depth.


def parse_error(path: str, data: bytes) -> str | None:
    """Why the file does not parse, with the line. None if it does, or is in no known format."""
    suffix = PurePosixPath(path).suffix.lower()
    if suffix not in _FORMATS or not data.removeprefix(b"\xef\xbb\xbf").strip():
        return None
    name, parse = _FORMATS[suffix]
    try:
        parse(path, data)
    except _Invalid as error:
        problem = str(error)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = f"line {line}: not {error.encoding.upper()} text"
    except RecursionError:
        problem = "nested too deeply"
    else:
        return None
    return None if _is_template(name, path, data) else f"not valid {name}: {problem[:200]}"


class _Invalid(Exception):
    def __init__(self, line: int | None, problem: object) -> None:
        super().__init__(f"line {line}: {problem}" if line else problem)


def _is_template(name: str, path: str, data: bytes) -> bool:
    """A template is in its format only once it is filled in."""
    text = data.decode("latin-1")
    if name == "Python":
        # Ordinary code is full of braces, so only the path can tell.
        return "{{" in path
    if name.startswith("JSON"):
        # A tag inside a string would have parsed.
        text = re.sub(_STRING, "", text)
        if _VARIABLE.search(text):
            return True
    return _TEMPLATE_TAG.search(text) is not None


def _text(data: bytes) -> str:
    return data.decode(json.detect_encoding(data))


def _load_json(text: str, first_line: int = 1) -> None:
    try:
        # Numbers stay text, because Python refuses to convert very long ones.
        json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        raise _Invalid(first_line + error.lineno - 1, error.msg) from error


def _json(path: str, data: bytes) -> None:
    text = _text(data)
    if _JSON_WITH_COMMENTS.search(path):
        text = _COMMENT.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), text)
        text = _TRAILING_COMMA.sub(lambda match: match[1] or "", text)
    if text.strip():
        _load_json(text)


def _json_lines(path: str, data: bytes) -> None:
    for number, line in enumerate(_text(data).split("\n"), 1):
        if line.strip():
            _load_json(line, number)


def _toml(path: str, data: bytes) -> None:
    text = data.decode("utf-8-sig")
    try:
        tomllib.loads(text)
    except ValueError as error:
        raise _Invalid(None, error) from error


def _yaml(path: str, data: bytes) -> None:
    text = _text(data)
    try:
        # Events only: no tag is looked up, and no alias is expanded.
        depth = 0
        for event in yaml.parse(text, _YAML_LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST_YAML:
                raise RecursionError
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise _Invalid(line, error.problem) from error
    except yaml.reader.ReaderError as error:
        raise _Invalid(text.count("\n", 0, error.position) + 1, error.reason) from error


def _xml(path: str, data: bytes) -> None:
    parser = expat.ParserCreate()
    # With a default handler, expat passes entities on instead of expanding them.
    parser.DefaultHandler = lambda text: None
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise _Invalid(error.lineno, expat.ErrorString(error.code)) from error
    except (ValueError, LookupError):
        return  # An encoding that expat lacks, such as GBK, is no fault of the file.


def _python(path: str, data: bytes) -> None:
    try:
        syntax.parse(data)
    except SyntaxError as error:
        raise _Invalid(error.lineno, error.msg) from error


_FORMATS: dict[str, tuple[str, Callable[[str, bytes], None]]] = {
    **dict.fromkeys((".json", ".jsonc", ".geojson", ".ipynb", ".webmanifest"), ("JSON", _json)),
    **dict.fromkeys((".jsonl", ".ndjson"), ("JSON Lines", _json_lines)),
    **dict.fromkeys((".yaml", ".yml"), ("YAML", _yaml)),
    **dict.fromkeys((".xml", ".svg", ".xsd", ".xsl", ".rss", ".atom"), ("XML", _xml)),
    ".toml": ("TOML", _toml),
    ".py": ("Python", _python),
}
