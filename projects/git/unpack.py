"""Opening a pack from outside. Each size is checked before anything of that size is made.

dulwich's reader inflates an object before its caller can see how large it is.
"""

import os
import struct
import zlib
from collections import defaultdict
from typing import IO, NamedTuple

from dulwich.errors import ApplyDeltaError
from dulwich.pack import OFS_DELTA, REF_DELTA, apply_delta

from projects.errors import Refusal, TooLarge
from projects.workspace import objects
from projects.workspace.objects import Raw
from projects.workspace.paths import MAX_FILE_BYTES, MAX_PROJECT_BYTES, check_size

MAX_OBJECTS = 500_000
MAX_HISTORY_BYTES = 2 * MAX_PROJECT_BYTES
_IN_PARTS = "Push it in parts, oldest first: git push REMOTE OLDER_COMMIT:refs/heads/main"
_DAMAGED = "The pack is damaged or cut short."


class Spot(NamedTuple):
    """Where an object, or a delta, lies in the scratch file."""

    kind: int
    start: int
    size: int


class Unpacked:
    """A pack's objects, whole, in a scratch file. Only their index is in memory."""

    def __init__(self, project_id: int, pack: IO[bytes], scratch: IO[bytes]) -> None:
        self.spots: dict[str, Spot] = {}
        self._pack, self._scratch = pack, scratch
        self._ahead, self._offset, self._end, self._total = b"", 0, 0, 0
        # Each delta with its place in the pack, under its base's place or id.
        self._waiting = defaultdict[int | str, list[tuple[int, Spot]]](list)
        try:
            self._resolve(self._scan())
            # A thin pack builds on objects that it leaves out.
            for base in objects.read(project_id, [k for k in self._waiting if isinstance(k, str)]):
                self._resolve([(-1, base.sha, self._put(base.kind, base.data))])
        except (zlib.error, struct.error, IndexError, ApplyDeltaError):
            raise Refusal(_DAMAGED) from None
        if self._waiting:
            raise Refusal("The pack builds on objects that the project does not have.")

    def get(self, sha: str) -> Raw:
        return Raw(sha, self.spots[sha].kind, self._data(self.spots[sha]))

    def _scan(self) -> list[tuple[int, str, Spot]]:
        if not (header := self._take(12)):
            return []
        signature, version, count = struct.unpack(">4sII", header)
        if (signature, version) != (b"PACK", 2):
            raise Refusal(_DAMAGED)
        if count > MAX_OBJECTS:
            raise TooLarge(f"The history has more than {MAX_OBJECTS:,} objects. {_IN_PARTS}")
        whole = []
        for _ in range(count):
            offset = self._offset
            first, *rest = self._number()
            kind, size = first >> 4 & 7, first & 15 | _little_endian(rest) << 4
            base = self._base(kind, offset)
            self._count(size)
            data = self._inflate(size)
            if base is not None:
                self._count(_size_after(data))
                self._waiting[base].append((offset, self._put(kind, data)))
            else:
                whole.append(self._keep(offset, kind, data))
        return whole

    def _base(self, kind: int, offset: int) -> int | str | None:
        if kind == REF_DELTA:
            return self._take(20).hex()
        if kind == OFS_DELTA:
            distance = -1
            for byte in self._number():
                distance = (distance + 1) << 7 | byte & 127
            return offset - distance
        if not objects.COMMIT <= kind <= objects.TAG:
            raise Refusal(_DAMAGED)
        return None

    def _resolve(self, ready: list[tuple[int, str, Spot]]) -> None:
        while ready and self._waiting:
            offset, sha, spot = ready.pop()
            if deltas := self._waiting.pop(offset, []) + self._waiting.pop(sha, []):
                base = self._data(spot)
                for place, delta in deltas:
                    data = b"".join(apply_delta(base, self._data(delta)))
                    ready.append(self._keep(place, spot.kind, data))

    def _count(self, size: int) -> None:
        check_size("A file in the history", size)
        self._total += size
        if self._total > MAX_HISTORY_BYTES:
            limit = MAX_HISTORY_BYTES >> 30
            raise TooLarge(f"The history unpacks to more than {limit} GB. {_IN_PARTS}")

    def _keep(self, offset: int, kind: int, data: bytes) -> tuple[int, str, Spot]:
        sha = Raw.of(kind, data).sha
        self.spots[sha] = self._put(kind, data)
        return offset, sha, self.spots[sha]

    def _put(self, kind: int, data: bytes) -> Spot:
        self._end += self._scratch.write(data)
        return Spot(kind, self._end - len(data), len(data))

    def _data(self, spot: Spot) -> bytes:
        self._scratch.flush()
        return os.pread(self._scratch.fileno(), spot.size, spot.start)

    def _take(self, size: int) -> bytes:
        if len(self._ahead) < size:
            self._ahead += self._pack.read(max(size, 4096))
        data, self._ahead = self._ahead[:size], self._ahead[size:]
        self._offset += len(data)
        return data

    def _number(self) -> bytes:
        data = self._take(1)
        while data[-1] & 128:
            if len(data) > 9 or not (more := self._take(1)):
                raise Refusal(_DAMAGED)
            data += more
        return data

    def _inflate(self, size: int) -> bytes:
        stream, data = zlib.decompressobj(), bytearray()
        while not stream.eof:
            chunk = self._take(min(size + 64, 65536))
            data += stream.decompress(chunk, size + 1 - len(data))
            if not chunk or len(data) > size:
                raise Refusal(_DAMAGED)
            if self._offset > MAX_PROJECT_BYTES + MAX_FILE_BYTES:
                raise TooLarge(f"The pack is larger than {MAX_PROJECT_BYTES >> 30} GB. {_IN_PARTS}")
        self._ahead = stream.unused_data + self._ahead
        self._offset -= len(stream.unused_data)
        if len(data) != size:
            raise Refusal(_DAMAGED)
        return bytes(data)


def _little_endian(digits: list[int] | bytes) -> int:
    return sum((byte & 127) << 7 * place for place, byte in enumerate(digits))


def _size_after(delta: bytes) -> int:
    """A delta starts with two numbers: the size of its base, and of its result."""
    ends = [place + 1 for place, byte in enumerate(delta[:20]) if byte < 128]
    return _little_endian(delta[ends[0] : ends[1]])
