"""The workspace's own Python package, as an editable install would show it. Nothing is built."""

import posixpath
import re
from typing import Any

from packaging.utils import canonicalize_name

from runs.dependencies.files import Files, items, table
from runs.sandbox.layout import TOOLS, WORKSPACE
from runs.sandbox.python import OWN_PACKAGE, metadata_of

_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,99}", re.ASCII)
_TARGET = re.compile(r"[\w.]+:[\w.]+")
_VERSION = r"""\s*=\s*["']?(\d[\w.+!-]{0,50})"""
_MOST_SCRIPTS = 30
# A folder with one of these would replace the test runner, or run before it.
_USURPERS = {"pytest", "pytest.py", "_pytest", "sitecustomize", "sitecustomize.py"}
_SCRIPT = """\
#!{tools}/bin/python
import pkgutil, sys
sys.exit(pkgutil.resolve_name({target!r})())
"""


def own_name(files: Files, document: dict[str, Any]) -> str:
    older = re.search(r"""\bname\s*=\s*(?:["']([\w.-]+)["']|([\w.-]+)\s*$)""", _setup(files), re.M)
    name = str(_about(document).get("name") or (older[1] or older[2] if older else ""))
    return canonicalize_name(name) if _NAME.fullmatch(name) else ""


def own_files(files: Files, document: dict[str, Any], name: str) -> dict[str, str]:
    """Files for the sandbox, by their place. They only point into the checkout."""
    if not {"pyproject.toml", "setup.py", "setup.cfg"} & set(files.names()):
        return {}
    roots = [r for r in _roots(files, document) if name == "pytest" or not _usurps(files, r)]
    made = {"workspace.pth": "".join(f"{WORKSPACE}/{root}\n" for root in roots)}
    if name:
        module = name.replace("-", "_")
        version = _version(files, document, [posixpath.join(root, module) for root in roots])
        info, about = f"{module}-{version}.dist-info", _about(document)
        scripts = _entries(table(about, "scripts"))
        groups = {"console_scripts": scripts}
        for group, entries in (table(about, "entry-points") | table(about, "plugins")).items():
            groups[group] = _entries(table(entries))
        made[f"{info}/METADATA"] = metadata_of(name, version)
        made[f"{info}/entry_points.txt"] = "".join(
            f"[{group}]\n" + "".join(f"{key} = {target}\n" for key, target in entries.items())
            for group, entries in groups.items()
        )
        for script, target in list(scripts.items())[:_MOST_SCRIPTS]:
            if _TARGET.fullmatch(target):
                made[f"bin/{script}"] = _SCRIPT.format(tools=TOOLS, target=target)
    return {f"{OWN_PACKAGE}/{path}": text for path, text in made.items()}


def _about(document: dict[str, Any]) -> dict[str, Any]:
    return table(document, "tool", "poetry") | table(document, "project")


def _setup(files: Files) -> str:
    return "\n".join(files.text(name) or "" for name in ("setup.cfg", "setup.py"))


def _entries(entries: dict[str, Any]) -> dict[str, str]:
    return {k: v for k, v in entries.items() if _NAME.fullmatch(k) and isinstance(v, str)}


def _usurps(files: Files, root: str) -> bool:
    return bool(_USURPERS & set(files.names(root)))


def _roots(files: Files, document: dict[str, Any]) -> list[str]:
    setuptools, poetry = table(document, "tool", "setuptools"), table(document, "tool", "poetry")
    wheel = table(document, "tool", "hatch", "build", "targets", "wheel")
    named = [
        table(setuptools, "package-dir").get(""),
        *items(table(setuptools, "packages", "find").get("where")),
        *(table(package).get("from") for package in items(poetry.get("packages"))),
        *(posixpath.dirname(str(package)) for package in items(wheel.get("packages"))),
        *re.findall(r"""package_dir\s*=\s*(?:\{\s*["']{2}\s*:|=)\s*["']?([\w/]+)""", _setup(files)),
        "src",
    ]
    folders = (posixpath.normpath(root) for root in named if isinstance(root, str))
    return [*dict.fromkeys(f for f in folders if f.isprintable() and files.names(f)), ""]


def _version(files: Files, document: dict[str, Any], modules: list[str]) -> str:
    """One that only a build could work out is given as 0."""
    texts = [f"version = {_about(document).get('version')}", _setup(files)]
    for ending in ("/__init__.py", "/__about__.py", "/_version.py", "/__version__.py", ".py"):
        texts += [files.text(module + ending) or "" for module in modules]
    found = re.search(rf"^ *(?:version|__version__){_VERSION}", "\n".join(texts), re.M)
    return found[1] if found else "0"
