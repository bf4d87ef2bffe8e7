"""Holding extracted data to the JSON Schema that came with the request."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from projects.errors import Refusal
from projects.text import shorten
from projects.workspace.store import Store

ERRORS_SHOWN = 10


def check_schema(schema: dict[str, Any]) -> None:
    """Refuse a schema that could not judge anything, before a model is paid."""
    from jsonschema import SchemaError

    try:
        _validator(schema).check_schema(schema)
    except SchemaError as error:
        raise Refusal(f"The schema is not valid at {error.json_path}: {error.message}") from None
    if outside := [ref for ref in _references(schema) if not ref.startswith("#")]:
        raise Refusal(f"The schema refers to {outside[0]}. Nothing is fetched, so include it.")


def schema_problems(store: Store, schema: dict[str, Any], base: str, tree: str) -> Iterator[str]:
    """Each JSON file that the run wrote must fit, and there must be one."""
    from referencing.exceptions import Unresolvable

    changes = store.changes(base, tree)
    files = {path: new for path, (_, new) in changes.items() if new and path.endswith(".json")}
    if not files:
        yield "The request has a JSON Schema, so the data must be delivered as a .json file."
    for path, data in store.stream(files):
        try:
            errors = _validator(schema).iter_errors(json.loads(data, parse_constant=_not_json))
            for error in islice(errors, ERRORS_SHOWN):
                problem = shorten(error.message, 200)
                yield f"{path} breaks the schema at {error.json_path}: {problem}"
        except (ValueError, RecursionError, Unresolvable) as error:
            yield f"{path} cannot be checked against the schema: {shorten(str(error), 200)}"


def _validator(schema: dict[str, Any]) -> Any:
    from jsonschema.validators import Draft202012Validator, validator_for
    from referencing import Registry

    named = isinstance(schema.get("$schema"), str)
    kind = validator_for(schema, Draft202012Validator) if named else Draft202012Validator
    # With an empty registry, no reference is ever fetched.
    return kind(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)


def _references(node: object) -> Iterator[str]:
    if isinstance(node, dict):
        if isinstance(node.get("$ref"), str):
            yield node["$ref"]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _references(child)


def _not_json(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")
