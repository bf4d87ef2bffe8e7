"""The framing that both ends of git's HTTP protocol use: packet lines, and packs going out."""

import hashlib
import re
import struct
import zlib
from collections.abc import Iterable, Iterator
from typing import IO

from dulwich.object_format import SHA1
from dulwich.pack import pack_object_header
from dulwich.protocol import pkt_line

from projects.errors import Refusal
from projects.workspace import objects

FLUSH = b"0000"
NO_COMMIT = "0" * 40
DATA, PROGRESS, ERROR = b"\1", b"\2", b"\3"
_MOST_LINES = 200_000
_CHUNK = 256 << 10


def line(text: str) -> bytes:
    return pkt_line(f"{text}\n".encode(errors="surrogateescape"))


def packets(stream: IO[bytes]) -> Iterator[bytes]:
    """Each packet up to the next flush, or the end."""
    while (header := stream.read(4)) not in (b"", FLUSH):
        size = int(header, 16) - 4 if re.fullmatch(b"[0-9a-fA-F]{4}", header) else -1
        if size < 0 or len(data := stream.read(size)) < size:
            raise Refusal("The data is cut short, or is not git's protocol.")
        yield data


def lines(stream: IO[bytes]) -> list[str]:
    found, size = [], 0
    for data in packets(stream):
        found.append(data.decode(errors="surrogateescape").removesuffix("\n"))
        size += len(data)
        if len(found) > _MOST_LINES or size > 100 * _MOST_LINES:
            raise Refusal(f"There are more than {_MOST_LINES:,} branches, tags or commits named.")
    return found


def on_band(band: bytes, chunks: Iterable[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        starts = range(0, len(chunk), 65000)
        yield b"".join(pkt_line(band + chunk[start : start + 65000]) for start in starts)


def pack(project_id: int, shas: list[str]) -> Iterator[bytes]:
    """Whole objects, lightly compressed: finding deltas would cost more than sending them."""
    digest, chunk = hashlib.sha1(), bytearray(struct.pack(">4sII", b"PACK", 2, len(shas)))
    for item in objects.read(project_id, shas):
        chunk += pack_object_header(item.kind, None, len(item.data), SHA1)
        chunk += zlib.compress(item.data, 1)
        if len(chunk) >= _CHUNK:
            digest.update(chunk)
            yield bytes(chunk)
            chunk.clear()
    digest.update(chunk)
    yield bytes(chunk) + digest.digest()
