"""Sorts the top-level statements of a Python module by how much they do."""

import ast
import re
from collections.abc import Container

from runs.gate.code.outline import Statement, Weight, fingerprint
from runs.gate.code.python.syntax import Def, dotted, is_remark, own_nodes, tokens

_SET_UP = re.compile(
    r"_?(logging|logger|log|warnings|sys\.path|__all__)\..+|.*(load_dotenv|environ\.setdefault)",
    re.IGNORECASE,
)
_MAIN = re.compile(r"(.+\.)?_?(main|cli)|app(\.run)?|run")
_LOOPS = ast.For | ast.While
_ACTIONS = _LOOPS | ast.With | ast.Raise | ast.Assert | ast.AugAssign | ast.Expr
_DECISIONS = _LOOPS | ast.If | ast.Match | ast.comprehension


def find_statements(module: ast.Module, functions: Container[object]) -> list[Statement]:
    statements = []
    for statement in module.body:
        if isinstance(statement, ast.If) and is_entry_guard(statement):
            statements += statement.body + statement.orelse
        else:
            statements.append(statement)
    return [
        _statement(statement, functions)
        for statement in statements
        if not _is_literal(statement) and not _declares(statement)
    ]


def is_entry_guard(node: ast.If) -> bool:
    match node.test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
    return False


def _statement(statement: ast.stmt, functions: Container[object]) -> Statement:
    nodes = list(own_nodes(statement))
    if any(isinstance(node, _DECISIONS) or _calculates(node) for node in nodes):
        weight = Weight.LOGIC
    elif any(isinstance(node, ast.Call) and _MAIN.fullmatch(dotted(node)) for node in nodes):
        weight = Weight.LAUNCH
    else:
        weight = Weight.PLAIN
    acts = any(isinstance(node, _ACTIONS) and not _declares(node) for node in nodes)
    return Statement(fingerprint(tokens(statement, functions)), weight, acts)


def _calculates(node: ast.AST) -> bool:
    """Arithmetic, as opposed to joining text or paths."""
    return isinstance(node, ast.BinOp) and not any(
        isinstance(side, ast.JoinedStr)
        or (isinstance(side, ast.Constant) and isinstance(side.value, str))
        for side in (node.left, node.right)
    )


def _is_literal(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            return not any(isinstance(node, ast.Name) for node in own_nodes(value))
    return False


def _declares(statement: ast.AST) -> bool:
    match statement:
        case ast.If() | ast.Try():
            inner = (node for node in own_nodes(statement) if isinstance(node, ast.stmt))
            return all(isinstance(node, ast.If | ast.Try) or _declares(node) for node in inner)
        case ast.Expr(ast.Call() as call):
            return _SET_UP.fullmatch(dotted(call)) is not None
        case ast.Assign([target], value) | ast.AnnAssign(target, value=ast.expr() as value):
            return _is_constant(target) or _SET_UP.fullmatch(dotted(value)) is not None
        case ast.AugAssign(target):
            return _is_constant(target)
    definition = Def | ast.ClassDef | ast.Import | ast.ImportFrom
    return isinstance(statement, definition) or is_remark(statement)


def _is_constant(target: ast.expr) -> bool:
    name = dotted(target)
    return name.isupper() or name.startswith("__")
