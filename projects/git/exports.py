"""Files going out without git: a tree as a zip, and a change as a patch."""

import difflib
import re
import zipfile
import zlib
from base64 import b85encode
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from io import BytesIO
from string import ascii_lowercase, ascii_uppercase

from django.http import HttpResponseBase

from projects.git.wire import NO_COMMIT
from projects.http.responses import streamed_download
from projects.models import Project
from projects.operations.revisions import get_revision
from projects.workspace import objects
from projects.workspace.diff import MAX_LINES
from projects.workspace.store import LINK, File, Store, is_binary


class _Sink(BytesIO):
    """It cannot be rewound, so zipfile writes straight on and what it wrote can be sent."""

    def tell(self) -> int:
        raise OSError

    def drain(self) -> bytes:
        data = self.getvalue()
        self.seek(0)
        self.truncate()
        return data


def zip_download(project: Project, commit: str) -> HttpResponseBase:
    revision = get_revision(project, commit or project.head)
    name = f"{project.slug}-{revision.commit:.8}"
    chunks = zipped(Store(project.pk), revision.tree, name, revision.created_at)
    return streamed_download(chunks, f"{name}.zip", "application/zip")


def zipped(store: Store, tree: str, folder: str, when: datetime) -> Iterator[bytes]:
    places, sink = defaultdict(list), _Sink()
    for path, file in store.files(tree).items():
        places[file.sha].append((path, file.mode))
    stamp = (min(max(when.year, 1980), 2100), *when.timetuple()[1:6])
    with zipfile.ZipFile(sink, "w") as archive:
        for blob in objects.read(store.project_id, places):
            for path, mode in places[blob.sha]:
                info = zipfile.ZipInfo(f"{folder}/{path}", stamp)
                info.external_attr = (LINK | 0o777 if mode == LINK else mode) << 16
                archive.writestr(info, blob.data, zipfile.ZIP_DEFLATED, 1)
                if len(sink.getbuffer()) > 256 << 10:
                    yield sink.drain()
    yield sink.drain()


def patch(store: Store, before: str, after: str) -> Iterator[bytes]:
    """For `git apply`. dulwich's own patches leave out the bytes of binary files."""
    changes = store.changes(before, after)
    olds = store.stream({path: change.old for path, change in changes.items()})
    news = store.stream({path: change.new for path, change in changes.items()})
    for path, (old, new) in changes.items():
        was, now = next(olds)[1] if old else b"", next(news)[1] if new else b""
        if old and new and (old.mode == LINK) != (new.mode == LINK):
            yield _file_patch(path, old, None, was, b"") + _file_patch(path, None, new, b"", now)
        else:
            yield _file_patch(path, old, new, was, now)


def _file_patch(path: str, old: File | None, new: File | None, was: bytes, now: bytes) -> bytes:
    left, right = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    header = f"diff --git {left} {right}\n"
    if old and new and old.mode != new.mode:
        header += f"old mode {old.mode:o}\nnew mode {new.mode:o}\n"
    elif old and not new:
        header += f"deleted file mode {old.mode:o}\n"
    elif new and not old:
        header += f"new file mode {new.mode:o}\n"
    same_mode = f" {old.mode:o}" if old and new and old.mode == new.mode else ""
    header += f"index {old.sha if old else NO_COMMIT}..{new.sha if new else NO_COMMIT}{same_mode}\n"
    if was == now:
        return header.encode()
    too_long = min(was.count(b"\n"), now.count(b"\n")) > MAX_LINES
    if too_long or is_binary(was) or is_binary(now):
        return f"{header}GIT binary patch\n".encode() + _literal(now) + _literal(was)
    names = (left if old else "/dev/null").encode(), (right if new else "/dev/null").encode()
    lines = difflib.diff_bytes(difflib.unified_diff, list(BytesIO(was)), list(BytesIO(now)), *names)
    return header.encode() + b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )


def _quoted(name: str) -> str:
    if re.fullmatch(r"[\w./+@-]+", name, re.ASCII):
        return name
    plain = (chr(c) if 32 <= c < 127 and c not in b'"\\' else f"\\{c:03o}" for c in name.encode())
    return f'"{"".join(plain)}"'


def _literal(data: bytes) -> bytes:
    packed, lengths = zlib.compress(data), (ascii_uppercase + ascii_lowercase).encode()
    rows = (packed[start : start + 52] for start in range(0, len(packed), 52))
    body = (b"%c%s\n" % (lengths[len(row) - 1], b85encode(row, pad=True)) for row in rows)
    return b"literal %d\n%s\n" % (len(data), b"".join(body))
