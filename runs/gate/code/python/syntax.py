"""Parsing Python, and reading its tree without what does not affect behaviour."""

import ast
import warnings
from collections.abc import Container, Iterator

from runs.gate.code.outline import walk

Def = ast.FunctionDef | ast.AsyncFunctionDef
AnyFunction = Def | ast.Lambda

_FILENAME = "<workspace>"
_NOT_BEHAVIOUR = {"annotation", "returns", "type_comment", "type_params", "kind", "simple", "ctx"}

# Warnings about a workspace's code do not belong in the server's log.
warnings.filterwarnings("ignore", module=_FILENAME)


def parse(data: bytes) -> ast.Module:
    """Raises SyntaxError for every file that Python cannot read."""
    try:
        return ast.parse(data, _FILENAME)
    except ValueError as error:
        raise SyntaxError(str(error)) from error
    except (RecursionError, MemoryError) as error:
        raise SyntaxError("nested too deeply") from error


def is_remark(node: object) -> bool:
    """A docstring, `...`, `pass`, or a bare type hint."""
    match node:
        case ast.Expr(ast.Constant()) | ast.Pass() | ast.AnnAssign(value=None):
            return True
    return False


def dotted(node: ast.AST) -> str:
    """`a.b.c` for a name, an attribute, or a call or subscript of one."""
    parts = []
    while isinstance(node, ast.Attribute | ast.Call | ast.Subscript):
        if isinstance(node, ast.Attribute):
            parts.append(node.attr)
        node = node.func if isinstance(node, ast.Call) else node.value
    if isinstance(node, ast.Name):
        parts.append(node.id)
    return ".".join(reversed(parts))


def own_nodes(root: ast.AST) -> Iterator[ast.AST]:
    """`root` and all below it, without the insides of functions and classes."""

    def children(node: ast.AST) -> Iterator[ast.AST]:
        if not isinstance(node, AnyFunction | ast.ClassDef):
            yield from ast.iter_child_nodes(node)

    return walk(root, children)


def tokens(root: ast.AST, masked: Container[object] = ()) -> Iterator[str]:
    """Equal for two trees that differ only in remarks, type hints and `masked` nodes."""

    def children(item: object) -> list[object]:
        if isinstance(item, list):
            return [*(child for child in item if not is_remark(child)), "]"]
        if not isinstance(item, ast.AST) or item in masked:
            return []
        if isinstance(item, ast.AnnAssign):
            return [[item.target], item.value]
        return [value for name, value in ast.iter_fields(item) if name not in _NOT_BEHAVIOUR]

    start: object = root
    for item in walk(start, children):
        if isinstance(item, ast.AST | list):
            yield "Assign" if isinstance(item, ast.AnnAssign) else type(item).__name__
        else:
            # repr refuses very long integers.
            yield hex(item) if type(item) is int else repr(item)
