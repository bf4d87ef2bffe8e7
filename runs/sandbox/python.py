"""The product's Python as commands get it: the standard library, pytest and Playwright."""

import compileall
import os
import re
import shutil
import site
import subprocess
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from importlib import metadata, util
from pathlib import Path

_GUEST = Path(__file__).with_name("guest")
PLUGIN = "agency_page"
# guest/paths.py reads these two.
PROJECT = "/opt/project"
OWN_PACKAGE, PACKAGES = f"{PROJECT}/own", f"{PROJECT}/python"

# Bubblewrap reads the whole table of mounts again for each mount. So a package of up to this many
# files is linked into the venv once, instead of being mounted for each command.
_MOST_LINKED = 150

# Looking for garbage among pytest's own modules would take a fifth of a short run.
_PYTEST = """\
#!{prefix}/bin/python -P
import gc, os, sys
gc.disable()
from pytest import main
gc.freeze()
gc.enable()
sys.path.insert(0, os.getcwd())
sys.exit(main())
"""
_IMPORT_WHAT_CHECKS_USE = """\
import http.server, pdb, unittest.mock
import playwright.sync_api, pygments.formatters.terminal, pygments.lexers.python, pytest
pytest.main(["--help", "--noconftest", "-c", "/dev/null"])
"""


def executable() -> Path:
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def needs() -> list[Path]:
    """Under both names if the prefix is a link, as a build may have either compiled in."""
    prefixes = {Path(sys.base_prefix), Path(sys.base_prefix).resolve()}
    return [executable(), *(prefix / lib for prefix in prefixes for lib in {"lib", sys.platlibdir})]


def private_folders() -> list[Path]:
    """Where the product and other people's packages are."""
    folders = site.getsitepackages([sys.prefix, sys.base_prefix])
    if sys.prefix != sys.base_prefix:
        folders.append(sys.prefix)
    return [Path(__file__).parents[2], *map(Path, folders)]


@cache
def distributions() -> dict[str, metadata.Distribution]:
    """pytest and Playwright, with all that they require."""
    found: dict[str, metadata.Distribution] = {}
    waiting = ["pytest", "playwright"]
    while waiting:
        name = waiting.pop()
        if name not in found:
            found[name] = metadata.distribution(name)
            # A marker means an extra, another system or an older Python.
            required = [line for line in found[name].requires or [] if ";" not in line]
            waiting += [
                re.split(r"[^\w.-]", line)[0].lower().replace("-", "_") for line in required
            ]
    return found


def guest_sources() -> list[Path]:
    return sorted(_GUEST.glob("*.py"))


def make_venv(folder: Path, prefix: Path) -> dict[Path, Path]:
    """Fill `folder`, to be mounted at `prefix`. Returns the packages to mount, by their place."""
    packages = _packages_in(folder)
    (packages / PLUGIN).mkdir(parents=True)
    for source in guest_sources():
        shutil.copy(source, packages / PLUGIN)
    # Not the environment variable, which tests drop when they start programs with their own.
    (packages / "no_bytecode.pth").write_text("import sys; sys.dont_write_bytecode = True\n")
    (packages / "project.pth").write_text(
        f"import os; os.path.isdir({PROJECT!r}) and __import__('{PLUGIN}.paths')\n"
    )
    (folder / "pyvenv.cfg").write_text(
        f"home = {executable().parent}\ninclude-system-site-packages = false\n"
    )

    (folder / "bin").mkdir()
    for name in ("python", "python3", f"python3.{sys.version_info.minor}"):
        (folder / "bin" / name).symlink_to(executable())
    (folder / "bin/pytest").write_text(_PYTEST.format(prefix=prefix))
    (folder / "bin/pytest").chmod(0o755)

    mounts = {}
    for name, distribution in distributions().items():
        _write_metadata(packages, name, distribution.version)
        for module in _modules(distribution):
            place = packages / module.name
            if not module.is_dir():
                shutil.copy(module, place)
            elif not _is_small(distribution):
                place.mkdir()
                mounts[prefix / place.relative_to(folder)] = module
    compileall.compile_dir(packages, ddir=prefix / packages.relative_to(folder), quiet=2)
    return mounts


def stock_venv(folder: Path) -> None:
    """The slow rest of `make_venv`, which must end before the first command."""
    _compile_libraries()
    for distribution in filter(_is_small, distributions().values()):
        for module in filter(Path.is_dir, _modules(distribution)):
            shutil.copytree(module, _packages_in(folder) / module.name, copy_function=_link)


def _packages_in(venv: Path) -> Path:
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(venv)}))


def _is_small(distribution: metadata.Distribution) -> bool:
    record = (distribution.read_text("RECORD") or "").splitlines()
    return sum("__pycache__" not in line for line in record) <= _MOST_LINKED


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # Another disk, or another user's file.
        with suppress(FileNotFoundError):  # Bytecode that another process was just writing.
            shutil.copy2(source, target)


def _write_metadata(packages: Path, name: str, version: str) -> None:
    """Libraries look up their own version. A mount for each would slow every command."""
    folder = packages / f"{name}-{version}.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text(metadata_of(name, version))


def metadata_of(name: str, version: str) -> str:
    return f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"


def _modules(distribution: metadata.Distribution) -> list[Path]:
    record = distribution.read_text("RECORD") or ""
    names = {re.split("[/,]", line)[0] for line in record.splitlines()} - {"..", "__pycache__"}
    return [
        Path(str(distribution.locate_file(name)))
        for name in names
        if not name.endswith((".dist-info", ".pth"))
    ]


def _compile_libraries() -> None:
    """uv installs no bytecode and commands can write none, so each would compile pytest anew."""
    installed = distributions()
    sources = [
        str(installed["pytest"].locate_file("_pytest/main.py")),
        str(installed["playwright"].locate_file("playwright/__init__.py")),
    ]
    if any(_can_use_compiling(source) for source in sources):
        subprocess.run(
            [sys.executable, "-I", "-c", _IMPORT_WHAT_CHECKS_USE],
            cwd="/",
            env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
            capture_output=True,
            check=False,
        )


def _can_use_compiling(source: str) -> bool:
    compiled = Path(util.cache_from_source(source)).exists()
    return not compiled and os.access(Path(source).parent, os.W_OK)
