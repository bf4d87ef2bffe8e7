"""The inline scripts of an HTML, Vue or Svelte file, taken as one program."""

import re

from runs.gate.code.javascript import syntax
from runs.gate.code.outline import Control, Edit, Outline, Statement, Weight, fingerprint

_SCRIPT = re.compile(
    rb"""<!--.*?(?:-->|\Z)"""
    rb"""|<script(?=[\s>])(?P<attributes>(?:"[^"]*"|'[^']*'|[^>])*+)>?"""
    rb"""(?P<code>.*?)(?:</script|\Z)""",
    re.DOTALL | re.IGNORECASE,
)
_TYPE = re.compile(rb"""\stype\s*=\s*["']?([^\s"']+)""", re.IGNORECASE)
_RUNS = re.compile(rb"module|script|babel", re.IGNORECASE)


def outline(data: bytes) -> Outline:
    scripts = [match for match in _SCRIPT.finditer(data) if _is_code(match)]
    return Outline(
        statements=[Statement(_fingerprint(match["code"]), Weight.LOGIC) for match in scripts],
        on_page=True,
        emptied=Control(tuple(Edit(m.start("code"), "", len(m["code"])) for m in scripts)),
    )


def _is_code(match: re.Match[bytes]) -> bool:
    if not (match["code"] or b"").strip():
        return False
    declared = _TYPE.search(match["attributes"])
    return declared is None or _RUNS.search(declared[1]) is not None


def _fingerprint(code: bytes) -> str:
    root = syntax.parse(code, "typescript")
    return fingerprint(syntax.tokens(root) if root else code.split())
