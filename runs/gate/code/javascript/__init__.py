"""Takes a JavaScript or TypeScript file apart."""

from runs.gate.code.javascript import syntax
from runs.gate.code.javascript.browser import is_browser_code
from runs.gate.code.javascript.controls import Controls
from runs.gate.code.javascript.functions import find_functions
from runs.gate.code.javascript.statements import find_statements
from runs.gate.code.outline import Function, Outline, emptied, fingerprint


def outline(path: str, data: bytes, language: str) -> Outline | None:
    """None if the file does not parse."""
    root = syntax.parse(data, language)
    if root is None:
        return None
    found = find_functions(root)
    controls = Controls(path, root, typed=language != "javascript")
    functions = [
        Function(
            name,
            node.start_point[0] + 1,
            fingerprint(syntax.tokens(node)),
            *controls.of(node, name),
        )
        for node, name in found.items()
    ]
    return Outline(functions, find_statements(root, found), is_browser_code(root), emptied(data))
