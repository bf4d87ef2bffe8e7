"""Tells a script of a web page from other JavaScript."""

from tree_sitter import Node

from runs.gate.code.javascript.syntax import all_nodes, field, parts, text

_GLOBALS = {"document", "window"}
_PARAMETERS = {"formal_parameters", "required_parameter", "optional_parameter", "object_pattern"}


def is_browser_code(root: Node) -> bool:
    """Whether it uses the page's globals. A variable of the same name is not one of them."""
    used: set[str] = set()
    declared: set[str] = set()
    exports: set[Node] = set()
    for node in all_nodes(root):
        if node.type == "assignment_expression":
            # `window.total = total` only publishes code that runs anywhere.
            if field(node, "right").type in ("identifier", "object"):
                exports.add(field(node, "left"))
        elif node.type == "member_expression":
            name = _name(field(node, "object"))
            if name != "window" or node not in exports:
                used.add(name)
        elif node.type in _PARAMETERS:
            declared.update(map(_name, parts(node)))
        elif node.type in ("variable_declarator", "arrow_function", "for_in_statement"):
            declared.add(_name(parts(node)[0]))
    return bool(used & _GLOBALS - declared)


def _name(node: Node) -> str:
    return text(node) if node.child_count == 0 else ""
