"""What this machine has: Node, Chromium, Postgres, and room for commands."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from runs.sandbox.values import MB, Limits

_CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome")
_POSTGRES_PROGRAMS = ("postgres", "initdb", "psql", "create[du]*", "drop[du]*", "pg_*")
# Commands get neither. One can spoil Node's answer, and the other doubles its time to start.
_NODE_PRELOADS = ("NODE_OPTIONS", "NODE_EXTRA_CA_CERTS")


@dataclass(frozen=True)
class Program:
    version: str
    commands: dict[str, Path]
    needs: list[Path]
    """What must be visible for the commands to run."""


def find_node() -> Program | None:
    found = shutil.which("node") or shutil.which("node", path="/usr/local/bin:/usr/bin")
    if not found:
        return None
    # Version managers put a shim on PATH, so only Node itself knows where it is.
    ask = [found, "-p", r"process.version + '\n' + process.execPath"]
    env = {name: value for name, value in os.environ.items() if name not in _NODE_PRELOADS}
    try:
        answer = subprocess.run(
            ask, env=env, capture_output=True, text=True, timeout=10, check=True
        )
        version, path = answer.stdout.splitlines()
    except (OSError, subprocess.SubprocessError, ValueError):
        return None
    node = Path(path)
    lib = node.parent.parent / "lib"
    npm = lib / "node_modules/npm"
    if not npm.exists():
        npm = lib.with_name("share") / "nodejs/npm"  # Debian's and Ubuntu's own.
    commands = {"node": node, "npm": npm / "bin/npm-cli.js", "npx": npm / "bin/npx-cli.js"}
    return Program(
        version.removeprefix("v"),
        {name: target for name, target in commands.items() if target.exists()},
        [node, lib if any(lib.glob("libnode.so*")) else npm],
    )


def find_chromium() -> Program | None:
    for found in filter(None, map(shutil.which, _CHROMIUM_NAMES)):
        path = Path(found).resolve()
        if _is_snap(path):
            continue
        has_own_folder = path.with_name("resources.pak").exists()
        # Asking for the version takes a fifth of a second; any upgrade changes the file's date.
        version = str(path.stat().st_mtime_ns)
        return Program(version, {"chromium": path}, [path.parent if has_own_folder else path])
    return None


def postgres_in(folder: Path) -> Program:
    commands = {path.name: path for name in _POSTGRES_PROGRAMS for path in folder.glob(name)}
    prefix = folder.parent
    # Not all of `share`, unless it is Postgres's own: the prefix may be someone's ~/.local.
    own_share = (prefix / "share/postgres.bki").exists()
    data = ["share"] if own_share else ["share/postgresql", "share/zoneinfo"]
    version = str((folder / "postgres").stat().st_mtime_ns)
    return Program(version, commands, [folder, *(prefix / name for name in ("lib", *data))])


def _is_snap(path: Path) -> bool:
    """A snap needs its own confinement, and cannot start inside ours."""
    with path.open("rb") as file:
        return path.name == "snap" or b"/snap/bin/" in file.read(4096)


def kernel_value(path: str) -> str:
    """A value from /proc or /sys, or nothing where this kernel has none."""
    try:
        return Path(path).read_text().strip()
    except OSError:
        return ""


def default_slots(limits: Limits) -> int:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if (container_memory := kernel_value("/sys/fs/cgroup/memory.max")).isdigit():
        memory = min(memory, int(container_memory))
    cores = len(os.sched_getaffinity(0))
    quota, _, period = kernel_value("/sys/fs/cgroup/cpu.max").partition(" ")
    if quota.isdigit():
        cores = min(cores, int(quota) // int(period))
    # Two even on one core, so that a command that hangs does not hold up all others.
    return max(1, min(max(cores, 2), memory // (limits.memory_mb * MB)))
