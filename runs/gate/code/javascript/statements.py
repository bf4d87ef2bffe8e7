"""Sorts the top-level statements of a JavaScript or TypeScript file by how much they do."""

import re
from collections.abc import Container

from tree_sitter import Node

from runs.gate.code.javascript.syntax import (
    CLASSES,
    FUNCTIONS,
    TYPES,
    bare,
    dotted,
    field,
    own_nodes,
    parts,
    text,
    tokens,
)
from runs.gate.code.outline import Statement, Weight, fingerprint, walk

_ENTRY_GUARD = re.compile(
    r"require\.main|module\.parent|import\.meta|typeof (module|exports|window)"
)
_EXPORT = re.compile(r"(module\.)?exports(\..+)?|(window|globalThis)\.\w+")
_SET_UP = re.compile(r"require(\.config)?|dotenv\.config|logger\.\w+")
_MAIN = re.compile(r"(.+\.)?(main|cli)(\.(then|catch|finally))*|run")
_VARIABLES = {"lexical_declaration", "variable_declaration"}
_DEFINITIONS = {"import_statement", "import_alias", "enum_declaration", "empty_statement"}
_DEFINITIONS |= FUNCTIONS | CLASSES | TYPES
_LOOPS = {"for_statement", "for_in_statement", "while_statement", "do_statement"}
_DECISIONS = _LOOPS | {"if_statement", "switch_statement"}
_ACTIONS = _LOOPS | {"expression_statement", "throw_statement"}


def find_statements(root: Node, functions: Container[Node]) -> list[Statement]:
    return [
        _statement(node, functions)
        for node in walk(root, lambda node: _contents(node) or ())
        if _contents(node) is None and not _declares(node)
    ]


def is_directive(statement: Node) -> bool:
    return statement.type == "expression_statement" and parts(statement)[0].type == "string"


def immediate_body(node: Node) -> Node | None:
    """The body of a function that is called where it stands, which is top-level code in effect."""
    if node.type == "call_expression":
        callee = bare(field(node, "function"))
        if callee.type in FUNCTIONS:
            return field(callee, "body")
    return None


def _contents(node: Node) -> list[Node] | None:
    """The statements inside a node that only encloses them; None for any other node."""
    if node.type in ("program", "statement_block", "else_clause", *_VARIABLES):
        return parts(node)
    if node.type == "if_statement" and _ENTRY_GUARD.search(text(field(node, "condition"))):
        return parts(node)[1:]
    if node.type in ("export_statement", "internal_module", "module"):
        inner = node.child_by_field_name("declaration") or node.child_by_field_name("body")
        return [inner] if inner else []
    if node.type == "expression_statement":
        expression = bare(parts(node)[0])
        if expression.type == "internal_module":
            return [expression]
        if body := immediate_body(expression):
            return [body]
    return None


def _declares(node: Node) -> bool:
    if node.type == "variable_declarator":
        value = node.child_by_field_name("value")
        return value is None or text(field(node, "name")).isupper() or _is_given(value)
    if node.type == "expression_statement":
        expression = bare(parts(node)[0])
        if expression.type == "assignment_expression":
            target = dotted(field(expression, "left"))
            is_function = bare(field(expression, "right")).type in FUNCTIONS
            return is_function or _EXPORT.fullmatch(target) is not None
        return _is_given(expression)
    return node.type in _DEFINITIONS


def _is_given(value: Node) -> bool:
    """A literal, a function, an import or set-up."""
    name = dotted(value)
    is_import = name.startswith("require.") and not any(map(_has_effect, own_nodes(value)))
    return (
        is_import
        or _SET_UP.fullmatch(name) is not None
        or not any(node.type in ("identifier", "call_expression") for node in own_nodes(value))
    )


def _has_effect(node: Node) -> bool:
    return node.type == "call_expression" and dotted(node) != "require"


def _statement(statement: Node, functions: Container[Node]) -> Statement:
    nodes = list(own_nodes(statement))
    if any(node.type in _DECISIONS or _calculates(node) for node in nodes):
        weight = Weight.LOGIC
    elif any(node.type == "call_expression" and _MAIN.fullmatch(dotted(node)) for node in nodes):
        weight = Weight.LAUNCH
    else:
        weight = Weight.PLAIN
    acts = any(node.type in _ACTIONS and not _declares(node) for node in nodes)
    return Statement(fingerprint(tokens(statement, functions)), weight, acts)


def _calculates(node: Node) -> bool:
    """Arithmetic, as opposed to joining text or choosing a default."""
    return (
        node.type == "binary_expression"
        and field(node, "operator").type in ("+", "-", "*", "/", "%", "**")
        and not any(side.type in ("string", "template_string") for side in parts(node))
    )
