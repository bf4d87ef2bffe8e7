"""Writing, editing and deleting files."""

from projects.errors import Refusal
from projects.workspace.paths import check_size
from projects.workspace.store import PLAIN, RUNNABLE, Content
from runs.protocol.arguments import Text
from runs.tools import edits
from runs.tools.base import Desk, Tool
from runs.tools.lookup import data_of, existing


class WriteFile(Tool):
    """Create a file, or replace all of one."""

    name = "write_file"
    path: Text
    content: str

    def apply(self, desk: Desk) -> str:
        path, file = desk.store.locate(desk.tree, self.path)
        desk.store.check_room(desk.tree, path)
        old = _text(path, data_of(desk, path, file)) if file else ""
        text = edits.rewritten(old, self.content)
        fresh_mode = RUNNABLE if text.startswith("#!") else PLAIN
        _save(desk, path, text, file.mode if file else fresh_mode)
        return f"Wrote {path}."


class EditFile(Tool):
    """Replace old, which must occur exactly once in the file, with new."""

    name = "edit_file"
    path: Text
    old: str
    new: str

    def apply(self, desk: Desk) -> str:
        path, file = existing(desk, self.path)
        text = edits.edited(_text(path, data_of(desk, path, file)), self.old, self.new)
        _save(desk, path, text, file.mode)
        return f"Edited {path}."


class DeleteFile(Tool):
    """Delete a file."""

    name = "delete_file"
    path: Text

    def apply(self, desk: Desk) -> str:
        path, _ = existing(desk, self.path)
        desk.tree = desk.store.apply(desk.tree, {path: None})
        return f"Deleted {path}."


def _text(path: str, data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refusal(
            f"{path} is not UTF-8 (see line {line}), so this would damage it. "
            "Change it with a command that keeps its encoding."
        ) from None


def _save(desk: Desk, path: str, text: str, mode: int) -> None:
    try:
        data = text.encode()
    except UnicodeEncodeError as error:
        half = ascii(text[error.start])
        raise Refusal(f"Nothing was written: {half} is only half of a character.") from None
    check_size(path, len(data))
    desk.tree = desk.store.apply(desk.tree, {path: Content(data, mode)})
