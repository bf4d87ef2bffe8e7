"""Finds and names the outermost functions of a JavaScript or TypeScript file."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from runs.gate.code.javascript.statements import immediate_body, is_directive
from runs.gate.code.javascript.syntax import (
    CLASSES,
    FUNCTIONS,
    dotted,
    field,
    own_nodes,
    parts,
    text,
)
from runs.gate.code.outline import walk

# Callbacks of these report that a program started or ended, and belong to their statement.
_START_UP = re.compile(r".*\.(listen|catch|finally)|main\.then")
_EXPORTS = re.compile(r"^(module\.)?exports(\.|$)|\.prototype\b")
_NOT_WRITTEN = re.compile(r"throw\b.*(not |un)(yet )?implemented.*|return;?|;", re.IGNORECASE)
_NAME_FIELDS = {
    "variable_declarator": "name",
    "pair": "key",
    "field_definition": "property",
    "public_field_definition": "name",
    "internal_module": "name",
}


def find_functions(root: Node) -> dict[Node, str]:
    """Each function that has something to break, with its qualified name."""
    found = {}
    start: tuple[Node, tuple[str, ...]] = (root, ())
    for node, scope in walk(start, lambda item: _children(*item)):
        if node.type in FUNCTIONS and _has_work(node):
            is_named_outside = scope and node.type in ("function_expression", "generator_function")
            own = "" if is_named_outside else text(node.child_by_field_name("name"))
            found[node] = ".".join(filter(None, [*scope, own])) or "default"
    return found


def statements_to_skip(function: Node) -> int:
    """How many statements must run before a function can return: directives, and `super()`."""
    statements = parts(field(function, "body"))
    if text(function.child_by_field_name("name")) == "constructor":
        for index in reversed(range(len(statements))):
            calls = (n for n in own_nodes(statements[index]) if n.type == "call_expression")
            if any(field(call, "function").type == "super" for call in calls):
                return index + 1
    return next((i for i, node in enumerate(statements) if not is_directive(node)), len(statements))


def _has_work(function: Node) -> bool:
    body = field(function, "body")
    if body.type != "statement_block":
        return True
    rest = parts(body)[statements_to_skip(function) :]
    return not all(_NOT_WRITTEN.fullmatch(text(statement)) for statement in rest)


def _children(node: Node, scope: tuple[str, ...]) -> Iterator[tuple[Node, tuple[str, ...]]]:
    if node.type in FUNCTIONS or node.type == "decorator":
        return
    children = parts(node)
    if body := immediate_body(node):
        children = [body, field(node, "arguments")]
    elif node.type == "call_expression":
        yield field(node, "function"), scope
        if not _START_UP.fullmatch(callee := dotted(node)):
            yield field(node, "arguments"), scope or (_callback_name(node, callee),)
        return
    elif node.type == "assignment_expression":
        scope = (*scope, _EXPORTS.sub("", dotted(field(node, "left"))))
    elif node.type in CLASSES and not (scope and node.type == "class"):
        scope = (*scope, text(node.child_by_field_name("name")))
    elif node.type in _NAME_FIELDS:
        scope = (*scope, text(field(node, _NAME_FIELDS[node.type])).strip("'\""))
    yield from ((child, scope) for child in children)


def _callback_name(call: Node, callee: str) -> str:
    """Such as `app.get("/users")`."""
    first = parts(field(call, "arguments"))[:1]
    label = f'"{text(first[0])[1:-1]}"' if first and first[0].type == "string" else ""
    return f"{callee}({label})"
