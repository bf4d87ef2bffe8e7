"""Parsing JavaScript and TypeScript, and reading only the behaviour in the tree."""

from collections.abc import Container, Iterator

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from runs.gate.code.outline import walk

GENERATORS = {"generator_function", "generator_function_declaration"}
FUNCTIONS = {
    *GENERATORS,
    "function_declaration",
    "function_expression",
    "arrow_function",
    "method_definition",
}
CLASSES = {"class", "class_declaration", "abstract_class_declaration"}
TYPES = {
    "type_annotation",
    "type_parameters",
    "type_arguments",
    "type_alias_declaration",
    "type_predicate_annotation",
    "asserts_annotation",
    "interface_declaration",
    "ambient_declaration",
    "function_signature",
    "accessibility_modifier",
    "override_modifier",
}

_GRAMMARS = {
    "javascript": Language(tree_sitter_javascript.language()),
    "typescript": Language(tree_sitter_typescript.language_typescript()),
    "tsx": Language(tree_sitter_typescript.language_tsx()),
}
_REMARKS = {"comment", "html_comment", "hash_bang_line"}
_PUNCTUATION = {";", "(", ")", "{", "}", "'", '"', "?"}
_WRAPPERS = {"parenthesized_expression", "as_expression", "satisfies_expression"}
_WRAPPERS |= {"non_null_expression"}
_GROUPS = {"statement_block", "formal_parameters", "assignment_pattern"}
_GROUPS |= {"required_parameter", "optional_parameter"}


def parse(data: bytes, language: str) -> Node | None:
    root = Parser(_GRAMMARS[language]).parse(data).root_node
    return None if root.has_error else root


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type not in _REMARKS]


def field(node: Node, name: str) -> Node:
    """A child that the grammar requires."""
    child = node.child_by_field_name(name)
    assert child is not None
    return child


def bare(node: Node) -> Node:
    """An expression without its parentheses and type assertions."""
    while node.type in _WRAPPERS:
        node = parts(node)[0]
    return node


def dotted(node: Node) -> str:
    """`a.b.c` for a name, a member, or a call of one."""
    names = []
    while (node := bare(node)).type in ("member_expression", "call_expression"):
        if node.type == "member_expression":
            names.append(text(field(node, "property")))
        node = parts(node)[0]
    if node.child_count == 0 or node.type in ("import", "meta_property"):
        names.append(text(node))
    return ".".join(reversed(names))


def all_nodes(root: Node) -> Iterator[Node]:
    return walk(root, parts)


def own_nodes(root: Node) -> Iterator[Node]:
    """`root` and all below it, without the insides of functions and classes."""
    closed = FUNCTIONS | CLASSES
    return walk(root, lambda node: () if node.type in closed else parts(node))


def tokens(root: Node, masked: Container[Node] = ()) -> Iterator[str | bytes]:
    """Equal for two trees that differ only in comments, style, types and `masked` nodes."""

    def children(node: Node | None) -> list[Node | None]:
        if node is None or node in masked or node.child_count == 0:
            return []
        kept: list[Node | None] = []
        previous = ""
        for child in node.children:
            is_hole = previous in (",", "[")
            if not _is_style(child) and (child.type != "," or is_hole):
                kept.append(bare(child))
            previous = child.type
        return kept if node.type in _GROUPS else [*kept, None]

    start: Node | None = root
    for node in walk(start, children):
        if node is None:
            yield ")"
        elif node.type == "jsx_text":
            yield " ".join(text(node).split())
        elif node.child_count == 0:
            yield node.text or b""
        elif node.type not in _GROUPS:
            yield node.type


def _is_style(node: Node) -> bool:
    if node.type == "jsx_text":
        return not text(node).strip()
    return node.type in _REMARKS or node.type in TYPES or node.type in _PUNCTUATION
