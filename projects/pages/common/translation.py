"""Showing in the reader's language what the core has said in English.

Refusals, reasons and proofs are stored, sent by the API and read by models, so they are written
in English. A page recognises the finished sentence by its pattern in the catalogue, such as
"The {0} is empty.", and shows what it does not recognise as it is. What fills a place is kept
too, unless the translation asks for it to be translated in turn, as {0!t}.
"""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import polib
from django.conf import settings
from django.utils.translation import get_language, to_locale

STORED = "stored"  # The context of these patterns in a catalogue.
PLACE = re.compile(r"\{(\d+)(!t)?\}")
_DEPTH = 8  # Sentences in and after one another.


class _Pattern(NamedTuple):
    english: re.Pattern[str]
    translation: str


def translated(text: object, depth: int = _DEPTH) -> str:
    english = str(text)
    patterns = _patterns(get_language() or settings.LANGUAGE_CODE) if depth else []
    for pattern in patterns:
        found = pattern.english.match(english)
        if found and (not english[found.end() :].strip() or found[0].endswith(".")):
            said = _filled(pattern.translation, found.groups(), depth - 1)
            return said + translated(english[found.end() :].lstrip(" "), depth - 1)
    return english


def _filled(translation: str, values: tuple[str, ...], depth: int) -> str:
    def fill(place: re.Match[str]) -> str:
        value = values[int(place[1])]
        return translated(value.strip(), depth) if place[2] else value

    return PLACE.sub(fill, translation)


def compiled_catalogue(language: str) -> Path:
    return Path(settings.LOCALE_PATHS[0], to_locale(language), "LC_MESSAGES", "django.mo")


@cache
def _patterns(language: str) -> list[_Pattern]:
    """The most exact first."""
    if language == settings.LANGUAGE_CODE:
        return []
    entries = [e for e in polib.mofile(str(compiled_catalogue(language))) if e.msgctxt == STORED]
    entries.sort(key=lambda entry: -len(PLACE.sub("", entry.msgid)))
    return [_Pattern(_recogniser(entry.msgid), entry.msgstr) for entry in entries]


def _recogniser(pattern: str) -> re.Pattern[str]:
    """A place stays within its clause, unless it starts one, so it swallows no other sentence."""
    words = PLACE.split(pattern)[::3]
    parts = [re.escape(words[0])]
    for number, (before, after) in enumerate(pairwise(words), 2):
        letter = "." if before.endswith((". ", ": ", "\n")) else r"(?:(?![.:] )[^\n])"
        if number < len(words):  # An atomic group never goes back, so no text makes this slow.
            parts.append(f"(?>({letter}*?){re.escape(after)})")
        else:
            parts.append(f"({letter}*?){re.escape(after)}" if after else f"({letter}*)")
    return re.compile("".join(parts) + r"(?=\s|\Z)", re.DOTALL)
