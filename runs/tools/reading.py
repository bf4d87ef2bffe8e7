"""Reading a file, an attachment, a fetched page or a part of the envelope."""

import re
from itertools import accumulate

from projects.documents import is_document
from projects.errors import Refusal
from projects.sources import INPUTS, file_source, held, is_address
from projects.text import left_out
from projects.workspace.store import LINK, is_binary
from runs.protocol import payload
from runs.protocol.arguments import Text
from runs.protocol.steps import Read
from runs.tools.base import Desk, Tool
from runs.tools.lookup import data_of, existing

READ_LIMIT = 24_000
_WORTH_NOT_REPEATING = 1000
# A line too long for one read counts as several, so that all of it can be reached.
_LINE = re.compile(rf".{{0,{READ_LIMIT - 1}}}\n|.{{1,{READ_LIMIT}}}")


class ReadFile(Tool):
    """Read a file as text (PDF, Word and Excel too), or its lines from start to end."""

    name = "read_file"
    path: Text
    start: int = 1
    end: int | None = None

    def apply(self, desk: Desk) -> str:
        path, text, note = self._open(desk)
        if self._is_in_prompt(desk, path, text):
            return f"{path} is still as the Diff shows it, in full. To repeat it, give start=1."
        lines = _LINE.findall(text.replace("\r\n", "\n"))
        first = max(self.start, 1)
        wanted = lines[first - 1 : self.end if self.end and self.end > 0 else None]
        if not wanted:
            return f"(No such lines: the file has {len(lines)}.)" if lines else "(An empty file.)"
        shown = sum(size <= READ_LIMIT for size in accumulate(map(len, wanted)))
        if path in desk.run.attachments:
            desk.reads.append(Read(path, first, last=first + shown - 1, lines=len(lines)))
        text = "".join(wanted[:shown])
        if shown < len(wanted):
            text += left_out(len(wanted) - shown, "lines", f"go on with start={first + shown}")
        return f"({note})\n{text}" if note else text

    def _is_in_prompt(self, desk: Desk, path: str, text: str) -> bool:
        if self.model_fields_set != {"path"} or len(text) < _WORTH_NOT_REPEATING:
            return False
        return f")\n{payload.whole_file(path, text)}" in desk.prompt

    def _open(self, desk: Desk) -> tuple[str, str, str]:
        """The path, the text, and a note on any trouble in making it text."""
        parts = {payload.FOLDER + name: text for name, text in desk.payload}
        if self.path in parts:
            return self.path, parts[self.path], ""
        if is_address(self.path):
            if not (sources := held(desk.store, desk.run.base, self.path)):
                raise Refusal(f"{self.path} has not been fetched.")
            return self.path, sources[0].text, sources[0].note
        path, file = existing(desk, self.path)
        if file.mode != LINK and (path.startswith(INPUTS) or is_document(path)):
            source = file_source(desk.store, path, file)
            if not source.readable:
                raise Refusal(f"{path} cannot be read. {source.note}")
            return path, source.text, source.note
        data = data_of(desk, path, file)
        if is_binary(data):
            raise Refusal(f"{path} is binary or UTF-16 ({len(data):,} bytes). Use a command.")
        return path, data.decode("utf-8-sig", "backslashreplace"), ""
