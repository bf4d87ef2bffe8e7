"""A program that the gate cannot take apart: another language, or a file that does not parse."""

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String, is_token_subtype
from pygments.util import ClassNotFound

from runs.gate.code.outline import Outline, Statement, Weight, emptied, fingerprint

_LONGEST_LEXED = 200_000  # Lexers are slow, and larger files are generated ones.
_CODE_IN_COMMENTS = (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)


def outline(data: bytes, language: str) -> Outline:
    lines = _code_lines(data.decode("latin-1"), language)
    statements = [Statement(fingerprint(lines), Weight.LOGIC)] if lines else []
    return Outline(statements=statements, emptied=emptied(data))


def _code_lines(text: str, language: str) -> list[str]:
    """Without comments and extra spacing. Line ends stay, as many languages give them meaning."""
    if len(text) > _LONGEST_LEXED:
        return [text]
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        return [text]
    parts = []
    for kind, value in lexer.get_tokens(text):
        if is_token_subtype(kind, String):
            parts.append(value.encode().hex())  # Spacing matters here.
        elif is_token_subtype(kind, Comment) and kind not in _CODE_IN_COMMENTS:
            parts.append("\n" if "\n" in value else " ")
        else:
            parts.append(value)
    return [" ".join(words) for line in "".join(parts).split("\n") if (words := line.split())]
