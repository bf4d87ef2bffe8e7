"""Changing a file's text without harming the rest of it. Roles see and send LF and no BOM."""

import difflib
import re
from collections import Counter

from projects.errors import Refusal
from projects.text import CLIP_MARKER

_BOM = "\ufeff"
_STAND_IN = re.compile(
    r"""^[ \t]*(?:\#|//|/\*|<!--|--|;|\{/\*|\.\.\.|…|\[|\().{0,80}?
    (?:unchanged|omitted|as\ before|as\ is|(?:stays?|remains?)\ the\ same|same\ as
    |(?:rest|remainder)\ of|(?:existing|remaining|previous|other|original)\ (?:code|content|lines
    |functions|methods|text|tests)|不变|省略|其余|同上).*$""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def rewritten(old: str, new: str) -> str:
    """`new` as the whole file, with the BOM and the line ends that the file had."""
    _refuse_clipped(old, new)
    before, after = old.splitlines(), new.splitlines()
    stand_ins = [line.strip() for line in _STAND_IN.findall(new) if line.strip() not in old]
    if stand_ins and len(before) - len(after) >= max(5, len(before) // 10):
        raise Refusal(
            f"Nothing was written: {stand_ins[0]!r} would take the place of real content. "
            "Use edit_file to change part of a file."
        )
    if 0 < old.count("\r\n") == old.count("\n"):
        new = re.sub(r"\r?\n", "\r\n", new)
    return _BOM + new.removeprefix(_BOM) if old.startswith(_BOM) else new


def edited(text: str, old: str, new: str) -> str:
    _refuse_clipped(text, new)
    if not old and text:
        raise Refusal("old is empty. Give the text to replace, or use write_file.")
    flat, old, new = (each.replace("\r\n", "\n") for each in (text, old, new))
    start = flat.find(old)
    if start < 0:
        raise Refusal(_not_found(flat, old, new))
    if flat.find(old, start + 1) >= 0:
        raise Refusal(_ambiguous(flat, old))
    # Whole lines that the edit repeats keep their own ends, which a file may mix.
    first, last = _offset(text, start), _offset(text, start + len(old))
    ends = {line.rstrip("\r\n"): line for line in re.findall(r".*\n", text[first:last])}
    nearest = text.find("\n", first) if "\n" in text[first:] else text.rfind("\n")
    usual = "\r\n" if nearest > 0 and text[nearest - 1] == "\r" else "\n"
    *lines, tail = new.split("\n")
    return text[:first] + "".join(ends.get(n, n + usual) for n in lines) + tail + text[last:]


def _offset(text: str, position: int) -> int:
    """Where a position in the LF form of this text lies in the text itself."""
    for pair in re.finditer("\r\n", text):
        if pair.start() >= position:
            break
        position += 1
    return position


def _refuse_clipped(old: str, new: str) -> None:
    if any(marker not in old for marker in CLIP_MARKER.findall(new)):
        raise Refusal(
            "Nothing was written: the text holds the marker of a clipped read, so part of it "
            "is missing. Use edit_file to change part of a file."
        )


def _ambiguous(text: str, old: str) -> str:
    lines, places, start = text.split("\n"), list[str](), -1
    while len(places) < 5 and (start := text.find(old, start + 1)) >= 0:
        places.append(_numbered(lines, text.count("\n", 0, start), 1))
    return "No change: old occurs more than once. Add lines around it.\n" + "\n--\n".join(places)


def _not_found(text: str, old: str, new: str) -> str:
    """Each line of `old` votes for where it would start, by the lines that are most like it."""
    lines, wanted = text.split("\n"), old.split("\n")
    stripped = [line.strip()[:200] for line in lines]
    votes: Counter[int] = Counter()
    for offset, line in enumerate(each.strip()[:200] for each in wanted[:8]):
        like = [line] if line in stripped else difflib.get_close_matches(line, stripped, 1, 0.3)
        if line:
            votes.update(n - offset for n, each in enumerate(stripped) if each in like)
    start = max(0, votes.most_common(1)[0][0]) if votes else 0
    there = " The new text is already there." if len(new.strip()) > 8 and new in text else ""
    nearest = _numbered(lines, start, min(len(wanted), 30))
    return f"No change: old is not in the file; mind spaces and tabs.{there} Nearest:\n{nearest}"


def _numbered(lines: list[str], start: int, count: int) -> str:
    shown = range(max(0, start - 1), min(len(lines), start + count + 1))
    return "\n".join(f"{number + 1}|{lines[number][:300]}" for number in shown)
