"""Searching the workspace by name and by content."""

import asyncio
import fnmatch
import re
import time
from collections.abc import Iterable, Iterator
from itertools import islice, product

import regex

from projects.errors import Refusal
from projects.text import shorten
from projects.workspace.store import File, is_binary
from runs.bridge import bridge
from runs.protocol.arguments import Text
from runs.tools.base import Desk, Tool

MAX_MATCHES = 80
MAX_GLOBS = 50
SEARCH_SECONDS = 10


class SearchFiles(Tool):
    """Find lines that match a regular expression. Without a pattern, list the files."""

    name = "search_files"
    pattern: Text = ""
    glob: Text = ""

    async def use(self, desk: Desk) -> str:
        files = await bridge(self._files, desk)
        if self.glob and not files:
            return "No file matches the glob."
        found = await self._search(desk, files) if self.pattern else list(files)
        if len(found) > MAX_MATCHES:
            found[MAX_MATCHES:] = ["There are more. Narrow the pattern or the glob."]
        return "\n".join(found) or "Nothing matches."

    def _files(self, desk: Desk) -> dict[str, File]:
        files = desk.store.files(desk.tree)
        glob = self.glob.removeprefix("./").replace("**/", "*").rstrip("/")
        if glob in ("", "."):
            return files
        globs = (each for one in _alternatives(glob) for each in (one, f"*/{one}", f"{one}/*"))
        covers = re.compile("|".join(map(fnmatch.translate, globs)))
        return {path: file for path, file in files.items() if covers.match(path)}

    async def _search(self, desk: Desk, files: dict[str, File]) -> list[str]:
        """A bridge thread is held only to fetch a batch, since a pattern can be slow."""
        pattern = await asyncio.to_thread(_compile, self.pattern)
        found, left = list[str](), float(SEARCH_SECONDS)
        batches = desk.store.batches(files)
        while len(found) <= MAX_MATCHES and (batch := await bridge(next, batches, None)):
            started = time.monotonic()
            lines = islice(_matches(pattern, batch, started + left), MAX_MATCHES + 1)
            try:
                await asyncio.to_thread(found.extend, lines)
            except TimeoutError:
                raise Refusal(
                    "The search took too long. Simplify the pattern, or add a glob."
                ) from None
            left -= time.monotonic() - started
        return found


def _alternatives(glob: str) -> Iterator[str]:
    """`*.{ts,tsx}` stands for `*.ts` and `*.tsx`."""
    parts = re.split(r"\{([^{},]*,[^{}]*)\}", glob)
    choices = (part.split(",") if index % 2 else [part] for index, part in enumerate(parts))
    return map("".join, islice(product(*choices), MAX_GLOBS))


def _compile(pattern: str) -> regex.Pattern[str]:
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, ValueError, RecursionError):
        return regex.compile(regex.escape(pattern))


def _matches(
    pattern: regex.Pattern[str], files: Iterable[tuple[str, bytes]], deadline: float
) -> Iterator[str]:
    for path, data in files:
        text = "" if is_binary(data) else data.decode(errors="replace").replace("\r\n", "\n")
        number, position = 1, 0
        while position < len(text):
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            if not (match := pattern.search(text, position, timeout=left)):
                break
            number += text.count("\n", position, match.start())
            start = text.rfind("\n", 0, match.start()) + 1
            position = text.find("\n", match.start()) + 1 or len(text)
            yield f"{path}:{number}: {shorten(text[start:position], 200)}"
            number += 1
