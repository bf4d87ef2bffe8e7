"""The Hollow and Wrong controls of a JavaScript or TypeScript function."""

import re
from importlib.resources import files

from tree_sitter import Node

from runs.gate.code.javascript.functions import statements_to_skip
from runs.gate.code.javascript.syntax import all_nodes, bare, dotted, field, own_nodes, parts, text
from runs.gate.code.outline import Control, Edit, junk

_RUNTIME = (files(__package__) / "runtime.js").read_text("ascii")
# A linter or compiler that objects to the edit has not noticed that the function is broken.
_NO_LINT = "/* eslint-disable */ // @ts-nocheck\n"
# `return res.json(rows)` is written to stop early, and nobody reads its value.
_NO_VALUE = re.compile(r"(console|res|reply)\..+|next|process\.exit")
_EXITS = {"exit", "exitCode"}
_ENTER = "__wrong__().depth++; try {"
_LEAVE = "} finally { __wrong__().depth--; }"


class Controls:
    def __init__(self, path: str, root: Node, typed: bool) -> None:
        self._path = path
        self._typed = typed
        self._header = [Edit(first.start_byte, _NO_LINT) for first in parts(root)[:1]]
        self._exit_codes = _called_for_exit_code(root)

    def of(self, function: Node, name: str) -> tuple[Control, Control | None]:
        """Hollow, and Wrong if the function has a result."""
        body = field(function, "body")
        is_generator = any(child.type == "*" for child in function.children)
        results = _results(body, "yield_expression" if is_generator else "return_statement")
        value = junk(self._path, function.start_byte) + (" as any" if self._typed else "")
        if not results or text(function.child_by_field_name("name")) == "constructor":
            value, results = "", []
        elif name in self._exit_codes or (name == "main" and any(map(_may_be_zero, results))):
            # Any other status would fail a check that only starts the program.
            value, results = "0", []

        if body.type == "statement_block":
            skipped = parts(body)[: statements_to_skip(function)]
            start = skipped[-1].end_byte if skipped else body.start_byte + 1
            code = f"yield {value}; return" if is_generator else f"return {value}"
            hollow = [Edit(start, f";{code};")]
            enter, leave = Edit(start, f";{_ENTER}"), Edit(body.end_byte - 1, _LEAVE)
        else:
            hollow = _around(body, f" true ? {value or 'undefined'} : (", ")")
            enter, leave = _around(body, f"{{{_ENTER} return", f"{_LEAVE}}}")
        altered = [
            edit for node in results for edit in _around(node, " __wrong__().result((", "))")
        ]
        wrong = Control((*self._header, enter, *altered, leave), b"// ", _RUNTIME)
        return Control((*self._header, *hollow), b"// "), wrong if results else None


def _around(node: Node, before: str, after: str) -> list[Edit]:
    return [Edit(node.start_byte, before), Edit(node.end_byte, after)]


def _results(body: Node, output: str) -> list[Node]:
    values = [body]
    if body.type == "statement_block":
        values = [value for node in own_nodes(body) if node.type == output for value in parts(node)]
    return [value for value in values if _has_value(bare(value))]


def _has_value(node: Node) -> bool:
    if node.type == "call_expression":
        return not _NO_VALUE.fullmatch(dotted(node))
    return node.type not in ("undefined", "null") and not text(node).startswith("void ")


def _may_be_zero(value: Node) -> bool:
    options = parts(value)[1:] if value.type == "ternary_expression" else [value]
    return "0" in map(text, options)


def _called_for_exit_code(root: Node) -> set[str]:
    names = set()
    for node in all_nodes(root):
        if node.type not in ("call_expression", "assignment_expression"):
            continue
        target, *_, value = parts(node)
        if target.type == "member_expression" and text(field(target, "property")) in _EXITS:
            while value.type in ("arguments", "await_expression") and parts(value):
                value = parts(value)[0]
            names.add(dotted(value))
    return names
