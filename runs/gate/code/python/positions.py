"""Turns the positions of `ast` into edits of the file's own bytes."""

import ast
import codecs
import tokenize
from itertools import accumulate

from runs.gate.code.outline import Edit


class Positions:
    def __init__(self, data: bytes) -> None:
        text = data.removeprefix(codecs.BOM_UTF8)
        self._lines = text.splitlines(keepends=True)
        self._starts = list(accumulate(map(len, self._lines), initial=len(data) - len(text)))
        # Unlike the compiler, tokenize refuses a coding line that is not itself UTF-8.
        head = (line.decode("ascii", "ignore").encode() for line in self._lines)
        self._encoding = tokenize.detect_encoding(lambda: next(head, b""))[0]

    def offset(self, line: int, column: int) -> int:
        """`ast` counts columns in UTF-8, whatever the file's encoding."""
        if self._encoding != "utf-8":
            as_utf8 = self._lines[line - 1].decode(self._encoding).encode()
            column = len(as_utf8[:column].decode().encode(self._encoding))
        return self._starts[line - 1] + column

    def around(self, node: ast.expr, before: str, after: str) -> tuple[Edit, Edit]:
        assert node.end_lineno is not None and node.end_col_offset is not None
        return (
            Edit(self.offset(node.lineno, node.col_offset), before),
            Edit(self.offset(node.end_lineno, node.end_col_offset), after),
        )

    def before(self, statement: ast.stmt, code: str) -> Edit:
        """Runs `code`, one line of simple statements, just before `statement`."""
        line = statement.lineno
        if not hasattr(statement, "body") and not isinstance(statement, ast.Match):
            return Edit(self.offset(line, statement.col_offset), f"{code}; ")
        if decorators := getattr(statement, "decorator_list", None):
            line = decorators[0].lineno
            while not self._lines[line - 1].lstrip().startswith(b"@"):
                line -= 1
        text = self._lines[line - 1]
        indent = text[: len(text) - len(text.lstrip())].decode()
        return Edit(self.offset(line, 0), f"{indent}{code}\n")
