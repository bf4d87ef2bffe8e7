"""Running an installer, with none of the product's environment but its way to the network."""

import asyncio
import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from projects.text import clip
from runs.dependencies.declaration import presentable

_PASSED_ON = re.compile(
    r"PATH|(?i:(https?|all|no)_proxy)|SSL_CERT_(FILE|DIR)|SSL_CLIENT_CERT|NODE_EXTRA_CA_CERTS"
)
_NOT_OFFERED = re.compile(
    r"not found in the package registry|there (is|are) no versions? of|code E(404|TARGET)",
    re.IGNORECASE,
)


class InstallFailed(Exception):
    """The declaration cannot be installed."""


class NotOffered(InstallFailed):
    """The index lacks a package or a version. One that is having an outage can say the same."""


class Outage(InstallFailed):
    """The fault is the index's or the machine's, so the next try may work."""


def configured(setting: str, *fallbacks: str) -> str:
    """The product's setting, or else the machine's. Empty means the installer's own default."""
    return setting or next(filter(None, map(os.environ.get, fallbacks)), "")


async def call(
    command: Sequence[str | Path], folder: Path, variables: Mapping[str, str], lasting: str
) -> str:
    """A failure is an outage, unless its output matches `lasting`."""
    environment = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)}
    environment |= {"HOME": str(folder), "TMPDIR": str(folder), "NO_COLOR": "1"}
    environment |= {name: value for name, value in variables.items() if value}
    log = folder / "output.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        while process.poll() is None:
            await asyncio.sleep(0.02)
    finally:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    text = log.read_text(errors="replace")
    if process.returncode:
        lines = [line.removeprefix("npm error").strip() for line in text.splitlines()]
        said = " ".join(line for line in lines if str(folder) not in line).strip() or text
        failure = _kind(" ".join(text.split()), lasting)
        raise failure(clip(presentable(said), 800))
    return text


def _kind(output: str, lasting: str) -> type[InstallFailed]:
    if not re.search(lasting, output):
        return Outage
    return NotOffered if _NOT_OFFERED.search(output) else InstallFailed
