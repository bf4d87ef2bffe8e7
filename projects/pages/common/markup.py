"""Turning untrusted text into HTML."""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache

import nh3
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import TextLexer, find_lexer_class_for_filename

_MOST_HIGHLIGHTED = 100_000  # Characters. Lexers are slow, and share the server's one process.


def _image_as_link(renderer: RendererHTML, tokens: Sequence[Token], index: int, *_: object) -> str:
    """Loading an image would tell its host who reads the page, and whatever its address holds."""
    address = str(tokens[index].attrs["src"])
    return f'<a href="{escape(address)}">{escape(tokens[index].content or address)}</a>'


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.add_render_rule("image", _image_as_link)
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"img"},
    url_schemes={"http", "https", "mailto"},
    link_rel="nofollow noopener noreferrer",
    # They may scroll, so the keyboard must reach them.
    set_tag_attribute_values={tag: {"tabindex": "0"} for tag in ("pre", "table")},
)


def markdown(text: str) -> SafeString:
    return mark_safe(_CLEANER.clean(_MARKDOWN.render(text)))


def ticks(text: str) -> SafeString:
    """Only `code` is marked up: Markdown would mangle paths and the output of commands."""
    return mark_safe(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text)))


def highlighted_lines(path: str, text: str) -> list[SafeString]:
    kind = _lexer(posixpath.basename(path)) if len(text) <= _MOST_HIGHLIGHTED else TextLexer
    html = highlight(text, kind(stripnl=False), HtmlFormatter(nowrap=True))
    return [mark_safe(line) for line in html.removesuffix("\n").split("\n")]


@lru_cache(1024)
def _lexer(name: str) -> type[Lexer]:
    return find_lexer_class_for_filename(name) or TextLexer
