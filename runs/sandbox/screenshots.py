"""The screenshots that a command left."""

import os
from contextlib import suppress

from projects.text import storable
from runs.sandbox.values import MB

MOST_SCREENSHOTS = 8
LARGEST_SCREENSHOT = 2 * MB
_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def screenshots(folder: int) -> dict[str, bytes]:
    """Only for a command that has ended, so that nothing can swap a file for a link meanwhile."""
    found: dict[str, bytes] = {}
    for name in _candidates(folder):
        with (
            suppress(OSError),
            os.fdopen(os.open(name, os.O_NOFOLLOW, dir_fd=folder), "rb") as file,
        ):
            if file.read(len(_SIGNATURE)) == _SIGNATURE:
                found[storable(name)] = _SIGNATURE + file.read()
        if len(found) == MOST_SCREENSHOTS:
            break
    return found


def _candidates(folder: int) -> list[str]:
    with suppress(PermissionError), os.scandir(folder) as entries:
        return sorted(
            entry.name
            for entry in entries
            if entry.name.lower().endswith(".png")
            and entry.is_file(follow_symlinks=False)
            and entry.stat().st_size <= LARGEST_SCREENSHOT
        )
    return []
