"""Finds and names the outermost functions of a Python module."""

import ast
from collections.abc import Iterator

from runs.gate.code.outline import walk
from runs.gate.code.python.statements import is_entry_guard
from runs.gate.code.python.syntax import AnyFunction, Def, dotted, is_remark


def find_functions(module: ast.Module) -> dict[AnyFunction, str]:
    """Each function that has something to break, with its qualified name."""
    found: dict[AnyFunction, str] = {}
    root: tuple[ast.AST, tuple[str, ...]] = (module, ())
    for node, scope in walk(root, lambda item: _children(*item)):
        if isinstance(node, ast.Lambda):
            found[node] = ".".join(scope) or "lambda"
        elif isinstance(node, Def) and not all(map(_does_nothing, node.body)):
            found[node] = ".".join([*scope, node.name])
    return found


def _children(node: ast.AST, scope: tuple[str, ...]) -> Iterator[tuple[ast.AST, tuple[str, ...]]]:
    match node:
        # A lambda in a keyword argument (key=, default=) belongs to its statement.
        case ast.keyword() | ast.JoinedStr():
            return
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
            return
        case ast.If() if is_entry_guard(node):
            yield from ((child, scope) for child in node.body if isinstance(child, Def))
            yield from ((child, scope) for child in node.orelse)
            return
        case ast.Dict(keys, values):
            for key, value in zip(keys, values, strict=True):
                if isinstance(key, ast.Constant) and isinstance(key.value, str):
                    yield value, (*scope, key.value)
                else:
                    yield value, scope
            return
        case ast.ClassDef(name=name):
            scope = (*scope, name)
        case ast.Assign([target, *_]) | ast.AnnAssign(target) | ast.Expr(ast.Call(target)):
            scope = (*scope, dotted(target) or "lambda")
    yield from ((child, scope) for child in ast.iter_child_nodes(node))


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Raise(ast.expr() as error):
            return dotted(error) == "NotImplementedError"
        case ast.Return(None | ast.Constant(None)):
            return True
    return is_remark(statement)
