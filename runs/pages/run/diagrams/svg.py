"""The shapes that both diagrams use. Templates would take several times as long over them."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from unicodedata import east_asian_width

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from projects.templatetags.pages import icon_path


def picture(label: str, width: int, height: int, shapes: Iterable[str]) -> SafeString:
    """Every text in `shapes` has been escaped."""
    size = f'width="{width}" height="{height}"'
    return mark_safe(
        f'<svg class="diagram" {size} role="group" aria-label="{escape(label)}">'
        f"{''.join(shapes)}</svg>"
    )


def node(name: str, tone: str, address: str, label: str, at: tuple[int, int], shapes: str) -> str:
    """A link, if it has an address. Its label is the tooltip, and all that is read aloud."""
    label = escape(label)
    inside = f'<title>{label}</title><g transform="translate({at[0]} {at[1]})">{shapes}</g>'
    about = f'id="{name}" class="node {tone}" aria-label="{label}"'
    if address:
        return f'<a {about} href="{address}">{inside}</a>'
    return f'<g {about} role="img">{inside}</g>'


def arrow(kind: str, points: Sequence[tuple[int, int]]) -> str:
    """From left to right, level at each point."""
    path = "M{} {}".format(*points[0])
    for (left, top), (x, y) in pairwise(points):
        middle = (left + x) // 2
        path += f"H{x}" if y == top else f"C{middle} {top} {middle} {y} {x} {y}"
    head = "M{} {}l-6-3.500v7z".format(*points[-1])
    return f'<g class="arrow {kind}"><path d="{path}"/><path class="head" d="{head}"/></g>'


def mark(tone: str, x: int, y: int) -> str:
    shape = f'<path class="icon {tone}" d="{icon_path(tone)}"/>'
    return f'<g transform="translate({x} {y})">{shape}</g>'


def text(kind: str, x: int, y: int, words: str) -> str:
    return f'<text class="{kind}" x="{x}" y="{y}" aria-hidden="true">{escape(words)}</text>'


def badge(x: int, y: int, words: str) -> str:
    width = 11 + 7 * len(words)
    shape = f'<rect x="{x - width // 2}" y="{y - 9}" width="{width}" height="18" rx="9"/>'
    return f'<g class="badge">{shape}{text("middle", x, y + 4, words)}</g>'


def fitted(words: str, room: int) -> str:
    """One line no wider than `room` ordinary letters, since SVG neither wraps nor cuts text."""
    words, used = " ".join(words[: 4 * room].replace("`", "").split()), 0.0
    for index, letter in enumerate(words):
        wide = letter in "mwMW@%" or east_asian_width(letter) in "WF"
        used += 2 if wide else 0.6 if letter in " iljtf.,:;'" else 1.35 if letter.isupper() else 1.1
        if used > room:
            return words[: index - 1].rstrip() + "…"
    return words
