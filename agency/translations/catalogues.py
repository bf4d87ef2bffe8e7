"""Bringing each catalogue up to date with the source, and compiling it."""

import re
import sys
from pathlib import Path

import polib

from agency.translations.wording import ROOT, Message, messages

CATALOGUES = sorted(ROOT.glob("agency/locale/*/LC_MESSAGES/django.po"))
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd%]|%|\{[^{}]*\}|</?\w+[^<>]*>")


def updated(path: Path) -> polib.POFile:
    """With exactly the source's texts, in its order. A new one has no translation yet."""
    catalogue = polib.pofile(str(path), wrapwidth=0)
    known = {Message(e.msgid, e.msgctxt, e.msgid_plural): e for e in catalogue}
    catalogue[:] = [known.get(message) or _blank(message) for message in messages()]
    return catalogue


def _blank(message: Message) -> polib.POEntry:
    forms = {"msgid_plural": message.plural, "msgstr_plural": {0: ""}} if message.plural else {}
    return polib.POEntry(msgid=message.text, msgctxt=message.context, **forms)


def faults(catalogue: polib.POFile) -> list[str]:
    found = []
    for entry in catalogue:
        wanted = _placeholders(entry.msgid_plural or entry.msgid)
        if not entry.translated():
            found.append(f"No translation: {entry.msgid}")
        elif any(
            _placeholders(t) != wanted for t in entry.msgstr_plural.values() or [entry.msgstr]
        ):
            found.append(f"Other placeholders: {entry.msgid}")
    return found


def _placeholders(text: str) -> list[str]:
    return sorted(_PLACEHOLDER.findall(text.replace("!t}", "}")))


def main() -> str | None:
    problems = []
    for path in CATALOGUES:
        catalogue = updated(path)
        catalogue.save()
        catalogue.save_as_mofile(str(path.with_suffix(".mo")))
        problems += [f"{path.relative_to(ROOT)}: {fault}" for fault in faults(catalogue)]
    return "\n".join(problems) or None


if __name__ == "__main__":
    sys.exit(main())
