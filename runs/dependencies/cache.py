"""Installed packages under AGENCY_HOME, by the hash of their declaration.

An entry appears and disappears by one rename, so a kill leaves no half of one. Whoever uses an
entry holds a shared lock on its folder, and the kernel drops the locks of a process that dies.
"""

import asyncio
import fcntl
import hashlib
import json
import os
import platform
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from runs.dependencies.declaration import Inputs
from runs.dependencies.installers import PRODUCT, Installer
from runs.dependencies.process import InstallFailed, Outage
from runs.sandbox.scratch import opened, scratch_folder, sweep
from runs.sandbox.values import MB

_RECEIPT = "receipt.json"


@dataclass(frozen=True)
class Installed:
    folder: Path
    versions: list[str]
    is_new: bool


def key_of(installer: Installer, inputs: Inputs) -> str:
    facts = [installer.language, installer.index, installer.platform, platform.machine(), inputs]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:32]


@asynccontextmanager
async def installed(installer: Installer, inputs: Inputs) -> AsyncIterator[Installed]:
    """These packages, installed now if need be, and kept in place until the block ends."""
    entry = settings.AGENCY_HOME / "packages/ready" / key_of(installer, inputs)
    with ExitStack() as holding:
        is_new = False
        try:
            while not _hold(entry, holding):
                async with _turn_to_install(entry):
                    if not entry.exists():
                        await _install(installer, inputs, entry)
                        is_new = True
            if is_new:
                await asyncio.to_thread(_trim, entry.parent)
            versions = json.loads((entry / _RECEIPT).read_text())["versions"]
        except OSError as error:
            raise Outage(f"This worker cannot store packages: {error.strerror}.") from error
        yield Installed(entry / "packages", versions, is_new)


def _hold(entry: Path, holding: ExitStack) -> bool:
    with ExitStack() as attempt, suppress(FileNotFoundError, BlockingIOError):
        folder = attempt.enter_context(opened(entry))
        fcntl.flock(folder, fcntl.LOCK_SH | fcntl.LOCK_NB)
        if os.path.samestat(os.fstat(folder), entry.stat()):  # Not removed meanwhile.
            os.utime(folder)
            holding.push(attempt.pop_all())
            return True
    return False


@asynccontextmanager
async def _turn_to_install(entry: Path) -> AsyncIterator[None]:
    """Keys share sixteen locks, which also bounds the installers that run at once."""
    lock = entry.parent.with_name("locks") / entry.name[0]
    lock.mkdir(parents=True, exist_ok=True)
    with opened(lock) as descriptor:
        while True:
            await asyncio.sleep(0.05)
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
        yield


async def _install(installer: Installer, inputs: Inputs, entry: Path) -> None:
    entry.parent.mkdir(exist_ok=True)
    stack = ExitStack()
    folder = stack.enter_context(scratch_folder(entry.parent.with_name("unfinished")))
    try:
        for name, text in inputs.items():
            (folder / name).write_text(text)
        async with asyncio.timeout(seconds := settings.AGENCY_INSTALL_SECONDS):
            versions = await installer.install(folder)
        size = await asyncio.to_thread(_size, folder / PRODUCT)
        if size > settings.AGENCY_PACKAGES_MB * MB:
            raise InstallFailed(f"They take {size // MB:,} MB, more than AGENCY_PACKAGES_MB.")
        (finished := folder / "finished").mkdir()
        (folder / PRODUCT).rename(finished / "packages")
        (finished / _RECEIPT).write_text(json.dumps({"versions": versions, "size": size}))
        await asyncio.to_thread(os.sync)  # After a power cut, no entry may outlive its files.
        finished.rename(entry)
    except TimeoutError:
        raise Outage(f"It took over {seconds:g} s, which is AGENCY_INSTALL_SECONDS.") from None
    finally:
        await asyncio.to_thread(stack.close)  # The downloads can be many files.


def _size(folder: Path) -> int:
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sum(path.lstat().st_blocks * 512 for path in paths)


def _trim(ready: Path) -> None:
    """Remove what was used longest ago, down to the limit, and what killed installs left."""
    entries = []
    for entry in ready.iterdir():
        with suppress(FileNotFoundError):
            size = json.loads((entry / _RECEIPT).read_text())["size"]
            entries.append((entry.stat().st_mtime_ns, size, entry))
    excess = sum(size for _, size, _ in entries) - settings.AGENCY_PACKAGES_MB * MB
    with scratch_folder(ready.with_name("unfinished")) as trash:
        for _, size, entry in sorted(entries):
            if excess > 0:
                with suppress(FileNotFoundError, BlockingIOError), opened(entry) as folder:
                    fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    entry.rename(trash / entry.name)
                    excess -= size
    sweep(trash.parent)
