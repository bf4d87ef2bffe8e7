"""Making any text harmless to a terminal."""

import re

# Control characters start escape sequences, and the bidirectional overrides reorder a line.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    return _ACTIVE.sub("\ufffd", text.replace("\r\n", "\n"))
