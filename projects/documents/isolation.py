"""Running a parser in a process of its own.

A thread cannot be stopped, PDFium is not thread-safe, and a small file can ask for any amount of
time or memory.
"""

import json
import math
import pkgutil
import resource
import subprocess
import sys
from contextlib import redirect_stdout, suppress
from dataclasses import asdict

from projects.documents import limits
from projects.documents.document import Document, unreadable
from projects.errors import Refusal
from projects.text import shorten

_TOO_COMPLEX = "It is damaged, or too complex to read within the limit on memory."


def isolated(reader: str, data: bytes, *arguments: str, seconds: float) -> Document:
    """The result of `reader(data, *arguments)`, where `reader` is "module:function"."""
    # -P keeps the working folder's files from being imported. The server's secrets stay behind.
    command = [sys.executable, "-P", "-c", f"from {__name__} import main; main()"]
    job = json.dumps([sys.path, reader, arguments, seconds]).encode()
    try:
        done = subprocess.run(
            command, input=job + b"\n" + data, capture_output=True, timeout=seconds, env={}
        )
    except subprocess.TimeoutExpired:
        return unreadable(f"Reading it took more than {seconds:g} seconds. Try a smaller part.")
    return unreadable(_TOO_COMPLEX) if done.returncode else Document(**json.loads(done.stdout))


def main() -> None:
    sys.path[:], reader, arguments, seconds = json.loads(sys.stdin.buffer.readline())
    for kind, most in (
        (resource.RLIMIT_AS, limits.MEMORY_BYTES),
        (resource.RLIMIT_CPU, math.ceil(seconds) + 1),  # Holds even if the server dies.
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError):  # The system's own limit is lower.
            resource.setrlimit(kind, (most, most))
    try:
        with redirect_stdout(sys.stderr):
            result = pkgutil.resolve_name(reader)(sys.stdin.buffer.read(), *arguments)
    except Refusal as refusal:
        result = unreadable(str(refusal))
    except MemoryError:
        result = unreadable(_TOO_COMPLEX)
    except Exception as error:  # Parsers raise anything at all on damaged input.
        cause = shorten(f"{type(error).__name__}: {error}", 200)
        result = unreadable(f"It is damaged, or not the kind of file that it claims ({cause}).")
    json.dump(asdict(result), sys.stdout)
