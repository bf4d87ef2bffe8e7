"""Reading a zip or tar archive from outside. Its list is judged before any file is unpacked."""

import bz2
import gzip
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import IO, Any, NamedTuple, cast

from projects.errors import Refusal
from projects.workspace.paths import MAX_FILE_BYTES, check_size, check_totals, clean_path
from projects.workspace.store import LINK, PLAIN, RUNNABLE, Content

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
_LEFT_OUT = {"__MACOSX", ".git", ".DS_Store"}
_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError),
    *(KeyError, ValueError, NotImplementedError, RecursionError),
)


class Item(NamedTuple):
    name: str
    mode: int  # 0 for a folder.
    size: int
    place: int  # Of its bytes. Going back in a compressed tar means unpacking it from the start.
    read: Callable[[], bytes]


def unpack(file: IO[bytes]) -> Iterator[tuple[str, Content]]:
    """Each file by its path, without the folder that holds them all, if there is one."""
    start = file.read(6)
    file.seek(0)
    try:
        kept = _kept(_zip_items(file) if start.startswith(b"PK") else _tar_items(file, start))
        tops = {path.partition("/")[:2] for path in kept}
        top = "".join(tops.pop()) if len(tops) == 1 else ""
        for path, item in sorted(kept.items(), key=lambda pair: pair[1].place):
            inner = path.removeprefix(top) if top.endswith("/") else path
            yield inner, Content(item.read(), item.mode)
    except _DAMAGE:
        raise Refusal("This is not a whole zip, tar, tar.gz, tar.bz2 or tar.xz archive.") from None


def _kept(items: Iterator[Item]) -> dict[str, Item]:
    kept, total = dict[str, Item](), 0
    for count, item in enumerate(items):
        total += item.size
        # Folders and what is left out cost time too, so they count, though for less.
        check_totals(max(len(kept), count // 4), total)
        if item.mode and _LEFT_OUT.isdisjoint(item.name.replace("\\", "/").split("/")):
            # The extra slash: to `clean_path`, /workspace/x is a role's way to write x.
            path = clean_path(item.name.replace("/workspace/", "//workspace/", 1))
            check_size(path, item.size)
            kept[path] = item
    if not kept:
        raise Refusal("The archive holds no files.")
    return kept


def _mode(bits: int) -> int:
    return RUNNABLE if bits & stat.S_IXUSR else PLAIN


def _zip_items(file: IO[bytes]) -> Iterator[Item]:
    archive = zipfile.ZipFile(file)

    def read(info: zipfile.ZipInfo) -> bytes:
        with archive.open(info) as opened:  # With a size, so that it inflates no more than that.
            return opened.read(info.file_size + 1)

    for info in archive.infolist():
        if info.flag_bits & 1:
            raise Refusal("The archive has a password. Upload one that has none.")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refusal("The zip uses an unusual compression. Make it with the usual, deflate.")
        name, bits = info.filename, info.external_attr >> 16
        # Many programs write UTF-8 without saying so.
        if not info.flag_bits & 0x800 and name == info.orig_filename:
            name = name.encode("cp437").decode(errors="surrogateescape")
        mode = 0 if name.endswith(("/", "\\")) else LINK if stat.S_ISLNK(bits) else _mode(bits)
        yield Item(name, mode, info.file_size, info.header_offset, partial(read, info))


class _Bounded:
    """tarfile reads a header of whatever size the archive claims for it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.seek, self.tell = file, file.seek, file.tell
        self.seekable = file.seekable

    def read(self, size: int) -> bytes:
        if not 0 <= size <= MAX_FILE_BYTES:
            raise tarfile.ReadError
        check_totals(0, self.tell() // 2)
        return self._file.read(size)


def _tar_items(file: IO[bytes], start: bytes) -> Iterator[Item]:
    opened = next((op(file) for magic, op in _OPENERS.items() if start.startswith(magic)), file)
    archive = tarfile.TarFile(fileobj=cast(IO[bytes], _Bounded(opened)), encoding="utf-8")
    seen: dict[str, tarfile.TarInfo] = {}

    @lru_cache(1)  # For hard links.
    def read(info: tarfile.TarInfo) -> bytes:
        if info.issym():
            return info.linkname.encode(errors="surrogateescape")
        if (content := archive.extractfile(info)) is None:
            raise tarfile.ReadError
        return content.read()

    for info in archive:
        if not (info.isreg() or info.isdir() or info.issym() or info.islnk()):
            raise Refusal(f"{info.name!r} is not an ordinary file.")
        seen[info.name] = source = seen[info.linkname] if info.islnk() else info
        mode = 0 if info.isdir() else LINK if source.issym() else _mode(info.mode)
        yield Item(info.name, mode, source.size, source.offset, partial(read, source))
