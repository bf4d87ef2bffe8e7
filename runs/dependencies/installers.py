"""uv and npm, held to one index and kept from running any package's code.

Each works in a folder that holds its inputs, leaves the packages in `PRODUCT` there, and returns
their exact versions.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from uv import find_uv_bin

from runs.dependencies.process import InstallFailed, Outage, call, configured
from runs.sandbox import python
from runs.sandbox.host import Program
from runs.sandbox.layout import TOOLS

PRODUCT = "node_modules"  # npm takes no other name.
# uv also finds "no solution" when the index turns it away.
_UV_LASTING = (
    r"^(?!.*(?:40[13] (?:Unauthorized|Forbidden)|lack of valid authentication))"
    r".*(?:No solution found|URL dependenc|Couldn't parse requirement|wheel is invalid)"
)
_NPM_LASTING = (
    r"code E(404|TARGET|RESOLVE|ALLOW\w+|BADPLATFORM|INVALID\w+|UNSUPPORTED\w+|INTEGRITY)"
)
_NPM_GUARDS = [f"--allow-{kind}=none" for kind in ("git", "remote", "file", "directory")]
_GUARDED_NPM = "npm@^11.19"


@dataclass(frozen=True)
class Uv:
    index: str
    language = "Python"
    platform = sys.version

    @classmethod
    def configured(cls) -> "Uv":
        names = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")
        return cls(configured(settings.AGENCY_PYTHON_INDEX, *names))

    async def install(self, folder: Path) -> list[str]:
        # Versions that are already in the output are preferred, and give way where they must:
        # a role can change pyproject.toml, but cannot bring its lock file up to date.
        inputs = ("wanted.txt", "-c", "constraints.txt", "--excludes", "excluded.txt")
        await self._pip(
            folder, "compile", *inputs, "-o", "pins.txt", "--no-header", "--no-annotate"
        )
        target = ("--target", PRODUCT, "--compile-bytecode")
        await self._pip(folder, "install", "--no-deps", "-r", "pins.txt", *target)
        (folder / PRODUCT).mkdir(exist_ok=True)
        for script in folder.glob(f"{PRODUCT}/bin/*"):
            _repoint(script)
        return (folder / "pins.txt").read_text().split()

    async def _pip(self, folder: Path, *arguments: str) -> None:
        guards = ("--no-config", "--only-binary", ":all:", "--no-python-downloads", "--quiet")
        command = [find_uv_bin(), "pip", *arguments, *guards, "--python", str(python.executable())]
        await call(command, folder, {"UV_DEFAULT_INDEX": self.index}, _UV_LASTING)


def _repoint(script: Path) -> None:
    """Make a script start the sandbox's Python."""
    if script.is_file() and not script.is_symlink():
        data = script.read_bytes()
        if data.startswith(b"#!"):
            ours, theirs = bytes(python.executable()), bytes(TOOLS / "bin/python")
            script.write_bytes(data.replace(ours, theirs, 1))


@dataclass(frozen=True)
class Npm:
    index: str
    node: Program | None
    language = "Node"

    @classmethod
    def configured(cls, node: Program | None) -> "Npm":
        names = ("npm_config_registry", "NPM_CONFIG_REGISTRY")
        return cls(configured(settings.AGENCY_NPM_REGISTRY, *names), node)

    @property
    def platform(self) -> str:
        return self.node.version if self.node else ""

    async def install(self, folder: Path) -> list[str]:
        npm = await self._guarded_npm(folder)
        try:
            await self._npm(npm, folder, "install", *_NPM_GUARDS)
        except InstallFailed as failure:
            if "ERESOLVE" not in str(failure):
                raise
            # Projects with such conflicts allow them in .npmrc, which is never read.
            await self._npm(npm, folder, "install", *_NPM_GUARDS, "--legacy-peer-deps")
        (folder / PRODUCT).mkdir(exist_ok=True)
        locked = json.loads((folder / "package-lock.json").read_text())["packages"]
        return [f"{place}@{package.get('version')}" for place, package in locked.items() if place]

    async def _guarded_npm(self, folder: Path) -> Path:
        """An older npm follows a package's own git and URL dependencies, so it fetches a newer."""
        if not self.node or "npm" not in self.node.commands:
            raise InstallFailed("This worker has no Node with npm. Install them on its machine.")
        npm = self.node.commands["npm"]
        if "--allow-remote" not in await self._npm(npm, folder, "install", "--help"):
            (newer := folder / "npm").mkdir()
            try:
                await self._npm(npm, newer, "install", _GUARDED_NPM)
            except InstallFailed as failure:
                raise Outage(f"This worker needs {_GUARDED_NPM}. {failure}") from None
            npm = newer / "node_modules/npm/bin/npm-cli.js"
        return npm

    async def _npm(self, npm: Path, folder: Path, *arguments: str) -> str:
        assert self.node
        options = (
            *(f"--prefix={folder}", f"--globalconfig={folder}/no-settings", "--ignore-scripts"),
            *("--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"),
            *("--fetch-retry-mintimeout=500", "--fetch-retry-maxtimeout=3000"),
        )
        command: list[str | Path] = [self.node.commands["node"], npm, *arguments, *options]
        return await call(command, folder, {"npm_config_registry": self.index}, _NPM_LASTING)


Installer = Uv | Npm
