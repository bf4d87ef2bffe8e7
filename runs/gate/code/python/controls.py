"""The Hollow and Wrong controls of a Python function."""

import ast
from importlib.resources import files

from runs.gate.code.outline import Control, Edit, junk
from runs.gate.code.python.positions import Positions
from runs.gate.code.python.syntax import AnyFunction, Def, dotted, is_remark, own_nodes

_RUNTIME = (files(__package__) / "runtime.py").read_text("ascii")
_LOAD_RUNTIME = f"__wrong__ = {{}}; exec({_RUNTIME!r}, __wrong__)"
# A linter that objects to the edit has not noticed that the function is broken.
_NO_LINT = "# mypy: ignore-errors\n# ruff: noqa\n# flake8: noqa\n# pylint: skip-file"
_EXITS = {"exit", "sys.exit", "SystemExit"}
# Python itself rejects a string from these, which would fail a check that asserts nothing.
_SPECIAL = {
    "__bool__": "return False",
    "__len__": "return 97",
    "__hash__": "return 97",
    "__int__": "return 97",
    "__index__": "return 97",
    "__float__": "return 97.0",
    "__iter__": "return [{}].__iter__()",
    "__next__": "raise StopIteration",
    "__anext__": "raise StopAsyncIteration",
}


class Controls:
    def __init__(self, path: str, data: bytes, module: ast.Module) -> None:
        self._path = path
        self._positions = Positions(data)
        self._exit_codes = _called_for_exit_code(module)
        first = next(filter(_may_follow_code, module.body), None)
        self._load = [self._positions.before(first, _LOAD_RUNTIME)] if first else []

    def of(self, function: AnyFunction) -> tuple[Control, Control | None]:
        """Hollow, and Wrong if the function has a result."""
        value = junk(self._path, self._positions.offset(function.lineno, function.col_offset))
        if isinstance(function, ast.Lambda):
            edits = self._positions.around(function.body, f" {value} if True else (", ")")
            return _control(*edits), self._wrong([function.body])

        nodes = [node for statement in function.body for node in own_nodes(statement)]
        yields = [node for node in nodes if isinstance(node, ast.Yield | ast.YieldFrom)]
        returns = [node for node in nodes if isinstance(node, ast.Return)]
        outputs = yields or returns
        results = [node.value for node in outputs if node.value and not _is_none(node.value)]
        if yields:
            code = f"yield {value}; return"
        elif not results:
            code = "return"
        elif self._returns_exit_code(function, results):
            # Any other status would fail a check that only starts the program.
            code, results = "return 0", []
        else:
            code = _SPECIAL.get(function.name, "return {}").format(value)
        first = next(statement for statement in function.body if not is_remark(statement))
        return _control(self._positions.before(first, code)), self._wrong(results)

    def _wrong(self, results: list[ast.expr]) -> Control | None:
        edits = [
            edit
            for result in results
            if not _is_none(result)
            for edit in self._positions.around(result, ' __wrong__["result"]((', "))")
        ]
        return _control(*self._load, *edits) if edits else None

    def _returns_exit_code(self, function: Def, results: list[ast.expr]) -> bool:
        if function.name in self._exit_codes:
            return True
        is_int = function.returns is not None and dotted(function.returns) == "int"
        return function.name == "main" and (is_int or any(map(_may_be_zero, results)))


def _may_be_zero(value: ast.expr) -> bool:
    options = [value.body, value.orelse] if isinstance(value, ast.IfExp) else [value]
    return any(isinstance(option, ast.Constant) and option.value == 0 for option in options)


def _control(*edits: Edit) -> Control:
    return Control(edits, b"# ", _NO_LINT)


def _is_none(value: ast.expr) -> bool:
    match value:
        case ast.Constant(None) | ast.Call(ast.Name("print")):
            return True
    return False


def _may_follow_code(statement: ast.stmt) -> bool:
    is_future = isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
    return not is_future and not is_remark(statement)


def _called_for_exit_code(module: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(module):
        match node:
            case ast.Call(outer, [ast.Call() as call]) if dotted(outer) in _EXITS:
                inner = call.args[0] if dotted(call) == "asyncio.run" and call.args else call
                names.add(dotted(inner).rpartition(".")[2])
    return names
