"""Takes a Python file apart."""

from runs.gate.code.outline import Function, Outline, emptied, fingerprint
from runs.gate.code.python import syntax
from runs.gate.code.python.controls import Controls
from runs.gate.code.python.functions import find_functions
from runs.gate.code.python.statements import find_statements


def outline(path: str, data: bytes) -> Outline | None:
    """None if the file does not parse."""
    try:
        module = syntax.parse(data)
    except SyntaxError:
        return None
    found = find_functions(module)
    controls = Controls(path, data, module)
    functions = [
        Function(name, node.lineno, fingerprint(syntax.tokens(node)), *controls.of(node))
        for node, name in found.items()
    ]
    return Outline(functions, find_statements(module, found), emptied=emptied(data))
