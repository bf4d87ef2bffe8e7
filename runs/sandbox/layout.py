"""What a command sees, as arguments for bubblewrap."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from runs.sandbox import python
from runs.sandbox.host import Program
from runs.sandbox.values import MB, Limits

WORKSPACE = "/workspace"
EVIDENCE = "/evidence"
TEMPORARY = ("/tmp", "/dev/shm", EVIDENCE)
SCRIPT = "/run/command"

TOOLS = Path("/opt/sandbox")
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SYSTEM_SETTINGS = (
    "etc/alternatives",
    "etc/chromium.d",
    "etc/fonts",
    "etc/java*",
    "etc/ld.so.cache",
    "var/cache/fontconfig",
)
_OWN_SETTINGS = {
    "passwd": "sandbox:x:1000:1000::/tmp/home:/bin/sh\n",
    "group": "sandbox:x:1000:\n",
    "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--uid", "1000", "--gid", "1000", "--hostname", "sandbox"),
    *("--die-with-parent", "--new-session", "--as-pid-1"),
)
ENVIRONMENT = {
    "PATH": f"{TOOLS}/bin:/usr/local/bin:/usr/bin:/bin",
    "HOME": "/tmp/home",
    "USER": "sandbox",
    "SHELL": "/bin/sh",  # Or bash looks it up at each start.
    "LANG": "C.UTF-8",
    "TERM": "dumb",
    "PYTHONUNBUFFERED": "1",
    "PYTEST_ADDOPTS": "-o cache_dir=/tmp/.pytest_cache",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "PYTEST_PLUGINS": f"{python.PLUGIN}.plugin",
    "npm_config_update_notifier": "false",
}


@cache
def shell() -> tuple[str, ...]:
    for bash in ("/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash"):
        if os.access(bash, os.X_OK):
            return bash, "-o", "pipefail"
    return ("/bin/sh",)


class Layout:
    def __init__(
        self, tools: Path, programs: Sequence[Program], hidden: Sequence[Path], limits: Limits
    ) -> None:
        """Fills the empty folder `tools` with what the machine does not have as it is needed."""
        packages = python.make_venv(tools, TOOLS)
        needs = python.needs()
        for program in programs:
            needs += program.needs
            for name, target in program.commands.items():
                (tools / "bin" / name).symlink_to(target)

        private = [*hidden, *python.private_folders(), Path("/usr/local/etc")]
        self._arguments = [*_ISOLATION, *_machine(needs, private, limits)]
        for place, source in {TOOLS: tools, **packages}.items():
            self._arguments += ["--ro-bind", str(source), str(place)]
        for name, text in _OWN_SETTINGS.items():
            (tools / name).write_text(text)
            self._arguments += ["--symlink", str(TOOLS / name), f"/etc/{name}"]
        # Where distributions' builds of Postgres put their socket, and look for it.
        for sockets in ("/run/postgresql", "/var/run/postgresql"):
            self._arguments += ["--symlink", "/tmp", sockets]

    def arguments(
        self, folder: Path, files: Mapping[str, int], shown: Mapping[str, Path]
    ) -> list[str]:
        arguments = list(self._arguments)
        for place, source in shown.items():
            arguments += ["--ro-bind", str(source), place]
        for place, file in files.items():
            arguments += ["--perms", "0755", "--file", str(file), place]
        return [
            *arguments,
            *("--bind", str(folder), WORKSPACE, "--chdir", WORKSPACE),
            # Root may write to /proc/sys even without capabilities; the other two have no size.
            *("--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/"),
        ]


def _machine(needs: Iterable[Path], private: Sequence[Path], limits: Limits) -> list[str]:
    arguments = ["--proc", "/proc", "--dev", "/dev"]
    for name in TEMPORARY:
        arguments += ["--size", str(hard_disk_limit(limits)), "--tmpfs", name]
    arguments += ["--dir", ENVIRONMENT["HOME"]]

    system = [Path(name) for name in _SYSTEM]
    links = [path for path in system if path.is_symlink()]
    for link in links:
        arguments += ["--symlink", str(link.readlink()), str(link)]
    shown = [path for path in system if path not in links]
    shown += [path for pattern in _SYSTEM_SETTINGS for path in Path("/").glob(pattern)]
    return arguments + _read_only([*shown, *needs], private)


def hard_disk_limit(limits: Limits) -> int:
    """A little over the limit, so that the watchdog sees it passed and can name it."""
    return (limits.disk_mb + 1) * MB


def _read_only(shown: Sequence[Path], private: Sequence[Path]) -> list[str]:
    """Show some paths, and cover what is private within them. Either may lie inside the other."""
    visible = {path: True for path in shown if path.exists()}
    for secret in {path.resolve() for path in private if path.exists()}:
        for path in shown:
            if path.resolve() in secret.parents:
                visible[path / secret.relative_to(path.resolve())] = False

    arguments: list[str] = []
    sealing: list[str] = []
    for path, show in sorted(visible.items()):
        inherited = next((visible[parent] for parent in path.parents if parent in visible), False)
        if show == inherited:
            continue
        if show:
            arguments += ["--ro-bind", str(path), str(path)]
        elif path.is_dir():
            arguments += ["--tmpfs", str(path)]
            sealing += ["--remount-ro", str(path)]
        else:
            arguments += ["--ro-bind", os.devnull, str(path)]
    return arguments + sealing
