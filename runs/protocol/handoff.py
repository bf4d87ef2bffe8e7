"""The short summary that is all that one role ever hears of another."""

import re
from collections.abc import Sequence

from projects.text import shorten

HANDOFF_LIMIT = 800
_TAG = re.compile(
    r"[\[［【]\s*(?:[FＦ][AＡ][CＣ][TＴ]|[IＩ][NＮ][FＦ][EＥ][RＲ])\s*[\]］】]\s*", re.I
)


def handoff(
    conclusions: str, risks: str = "", next_step: str = "", facts: Sequence[str] | None = None
) -> str:
    """The three parts within the limit. A short part leaves its share to the longer ones.

    `facts` are the claims that code found in a source. Where they are given, even as none, all
    else is tagged as inference. A model's own tags never survive.
    """
    parts = {
        "Conclusions: " + ("" if facts is None else "[INFER] "): _untagged(conclusions),
        "": " ".join(f"[FACT] {_untagged(claim)}" for claim in facts or ()),
        "Risks: ": _untagged(risks),
        "Next step: ": _untagged(next_step),
    }
    parts = {label: " ".join(text.split()) for label, text in parts.items() if text.strip()}
    room = HANDOFF_LIMIT - sum(len(label) + 1 for label in parts)
    for done, label in enumerate(sorted(parts, key=lambda label: len(parts[label]))):
        parts[label] = shorten(parts[label], room // (len(parts) - done))
        room -= len(parts[label])
    return "\n".join(label + text for label, text in parts.items())


def _untagged(text: str) -> str:
    text = text[: 4 * HANDOFF_LIMIT]
    while _TAG.search(text):
        text = _TAG.sub("", text)
    return text
