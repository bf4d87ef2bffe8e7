"""Finding in the source every text that a page can show, for the catalogues to translate."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from django.utils.translation.template import templatize

from projects.pages.common.translation import STORED

ROOT = Path(__file__).parents[2]
# Each sentence in these files can reach a page in English: see `projects.pages.common.translation`.
SPEAKERS = (
    "*/operations/*.py",
    "projects/access.py",
    "projects/addresses.py",
    "projects/audit/verify.py",
    "projects/budget.py",
    "projects/errors.py",
    "projects/git/archives.py",
    "projects/git/remote.py",
    "projects/http/certificates.py",
    "projects/roles/__init__.py",
    "projects/workspace/diff.py",
    "projects/workspace/paths.py",
    "projects/audit/chain.py",
    "runs/gate/judgement.py",
    "runs/engine/envelopes/spending.py",
    "runs/llm/connection.py",
    "runs/llm/lines.py",
    "runs/llm/transport.py",
    "runs/llm/errors.py",
    "runs/llm/recorded.py",
    "runs/llm/client.py",
    "runs/llm/probe.py",
    "runs/protocol/proof.py",
)
# But for these, which are prompts and commit messages.
_UNSHOWN = re.compile("the doctor|`ready`|are ready|Adopt the draft of|Not accepted by|^Restore")
# Stored values that pages show as words: who acted and by which door, states, limits and nouns.
VALUES = (
    *("person", "token", "operator", "stranger", "role", "system"),
    *("page", "api", "terminal", "git", "engine", "schedule"),
    *("queued", "running", "waiting", "delivered", "answered", "failed", "cancelled", "passed"),
    *("verified", "reviewed", "plan", "result", "Pending", "Delivered", "Failed"),
    *("read", "partly read", "unreadable", "not read", "administrator", "user"),
    *("time", "disk", "archive", "upload", "fork", "push", "upstream"),
    *("check", "member", "link", "variable", "endpoint", "webhook", "model", "schema"),
    *("input price", "output price", "cached price", "window", "output limit"),
    *("number of calls in flight", "processes", "built-in", "site", "project"),
    *("Passed.", "Failed.", "Gave up."),
)
_WRAPPERS = {"_", "gettext", "gettext_lazy", "gettext_noop", "ngettext", "pgettext"}
# In any file, the argument at this place is shown too.
_SHOWN_ARGUMENT = {"Failed": 1, "checked_text": 1, "phrase": 0}
_SHOWN_NAMES = ("reason", "warning")  # And so is a sentence that is given one of these names.
_LITERAL = r"""u?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_TEMPLATE_CALL = re.compile(rf"(_|[np]?gettext)\(({_LITERAL}(?:, {_LITERAL})*)")
_SENTENCE = re.compile(r"(?=.* )(?=.*[a-z]{2})[A-Z{`“].*(\.|[.:]\s?\{\d\})", re.DOTALL)


class Message(NamedTuple):
    text: str
    context: str | None = None
    plural: str = ""


def messages() -> list[Message]:
    if moved := [pattern for pattern in SPEAKERS if not any(ROOT.glob(pattern))]:
        # Or its sentences would leave the catalogues unnoticed, with their translations.
        raise FileNotFoundError(f"SPEAKERS names files that do not exist: {', '.join(moved)}")
    found: list[Message] = []
    for package in ("projects", "runs"):
        for path in sorted((ROOT / package).glob("templates/**/*.html")):
            for name, texts in _TEMPLATE_CALL.findall(templatize(path.read_text("utf-8"))):
                found.append(_wrapped(name, ast.literal_eval(f"[{texts}]")))
        for path in sorted((ROOT / package).rglob("*.py")):
            speaks = any(path.match(pattern) for pattern in SPEAKERS)
            found += _in_code(ast.parse(path.read_bytes()), speaks)
    found += _progress_tables()
    return list(dict.fromkeys([*found, *(Message(value, STORED) for value in VALUES)]))


def _progress_tables() -> Iterator[Message]:
    for line in ast.parse((ROOT / "runs/progress/sentences.py").read_bytes()).body:
        if isinstance(table := getattr(line, "value", None), ast.Dict):
            for row in map(ast.literal_eval, table.values):
                if text := row if isinstance(row, str) else row[-1]:
                    yield Message(text)


def _wrapped(wrapper: str, texts: list[str]) -> Message:
    if wrapper == "pgettext":
        return Message(texts[1], context=texts[0])
    return Message(texts[0], plural=texts[1] if wrapper == "ngettext" else "")


def _in_code(node: ast.AST, speaks: bool) -> Iterator[Message]:
    match node:
        case ast.Expr(ast.Constant()):  # A docstring.
            return
        case ast.Call(ast.Name(name), arguments) if name in _WRAPPERS:
            if texts := [str(a.value) for a in arguments if isinstance(a, ast.Constant)]:
                yield _wrapped(name, texts)
                return
        case ast.Call(ast.Name(name), arguments) if name in _SHOWN_ARGUMENT:
            for argument in arguments[_SHOWN_ARGUMENT[name] :][:1]:
                if re.search("[a-zA-Z]{2}", text := _pattern(argument)):
                    yield Message(text, STORED)
        case ast.Assign([ast.Name(name)]) if name in _SHOWN_NAMES:
            speaks = True
        case ast.ClassDef(bases=[ast.Attribute(attr="TextChoices" | "IntegerChoices")]):
            for line in node.body:
                match line:
                    case ast.Assign(value=ast.Tuple([_, label])):
                        yield Message(_pattern(label), STORED)
        case ast.Constant() | ast.JoinedStr():
            text = _pattern(node)
            if speaks and _SENTENCE.fullmatch(text) and not _UNSHOWN.search(text):
                yield Message(text, STORED)
            return
    for child in ast.iter_child_nodes(node):
        yield from _in_code(child, speaks)


def _pattern(node: ast.AST) -> str:
    """A string as it is written, with {0}, {1} and so on for what an f-string fills in."""
    if not isinstance(node, ast.Constant | ast.JoinedStr):
        return ""
    text, places = "", 0
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    match parts:
        case [ast.FormattedValue(), ast.Constant(str(words)), *_] if re.match(" [A-Z][a-z]", words):
            parts = parts[1:]  # A sentence before this one has a pattern of its own.
    for part in parts:
        if not isinstance(part, ast.Constant):
            text, places = f"{text}{{{places}}}", places + 1
        elif isinstance(part.value, str):
            text += part.value
    return re.sub(r"(?<=\.) ?\{\d\}$", "", text).strip()  # And so has one after it.
