"""package.json and its lock file, rebuilt from nothing but names and versions."""

import json
import re
from typing import Any

from runs.dependencies.files import Files, items, table

_NAME = r"(?:@\w[\w.~-]*/)?\w[\w.~-]*"
# No slash, colon or leading dot, and no archive's ending: npm reads those as places.
_RANGE = r"(?!\s*\.)(?!.*\.(?i:tgz|tar|tar\.gz)\s*$)[\w.*^~<>=|+ -]*"
_SPEC = re.compile(rf"{_RANGE}|npm:{_NAME}(?:@{_RANGE})?", re.ASCII)
_EXACT = re.compile(rf"(?:npm:{_NAME}@)?(?={_RANGE}$)\d+\.\d+\.\d+[\w.+-]*", re.ASCII)
_PACKAGE = re.compile(_NAME, re.ASCII)
_PLACE = re.compile(rf"node_modules/{_NAME}(?:/node_modules/{_NAME})*", re.ASCII)
_KINDS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_FLAGS = ("dev", "optional", "devOptional", "peer", "inBundle")


def npm_inputs(files: Files, left_out: list[str]) -> dict[str, str]:
    """The files to give npm, or none if there is nothing to install."""
    declared = files.json("package.json")
    manifest = _needs(declared)
    for kind in _KINDS:
        refused = table(declared, kind).keys() - table(manifest, kind).keys()
        left_out += [f"{name}@{declared[kind][name]} (package.json)" for name in sorted(refused)]
    left_out += [f"{key} (package.json)" for key in ("overrides", "workspaces") if key in declared]
    if not manifest.keys() & _KINDS:
        return {}
    inputs = {"package.json": manifest}
    lock = files.json("npm-shrinkwrap.json") or files.json("package-lock.json")
    if packages := _packages(table(lock, "packages")):
        inputs["package-lock.json"] = {"lockfileVersion": 3, "packages": {"": manifest, **packages}}
    elif nested := _nested(table(lock, "dependencies")):
        inputs["package-lock.json"] = {"lockfileVersion": 1, "dependencies": nested}
    return {name: json.dumps(content, sort_keys=True) for name, content in inputs.items()}


def _fits(pattern: re.Pattern[str], value: object) -> bool:
    return isinstance(value, str) and len(value) < 1000 and bool(pattern.fullmatch(value))


def _specs(entries: dict[str, Any]) -> dict[str, str]:
    return {n: spec for n, spec in entries.items() if _fits(_PACKAGE, n) and _fits(_SPEC, spec)}


def _needs(package: dict[str, Any]) -> dict[str, Any]:
    needs: dict[str, Any] = {kind: _specs(table(package, kind)) for kind in _KINDS}
    needs["peerDependenciesMeta"] = {
        name: {"optional": True}
        for name in needs["peerDependencies"]
        if table(package, "peerDependenciesMeta", name).get("optional")
    }
    return {kind: specs for kind, specs in needs.items() if specs}


def _pin(package: dict[str, Any]) -> dict[str, Any]:
    pin: dict[str, Any] = {flag: True for flag in _FLAGS if package.get(flag) is True}
    if isinstance(package.get("integrity"), str):
        pin["integrity"] = package["integrity"]
    return pin | {"version": package["version"]}


def _packages(packages: dict[str, Any]) -> dict[str, Any]:
    kept = {}
    for place, package in packages.items():
        if _fits(_PLACE, place) and _fits(_EXACT, table(package).get("version")):
            kept[place] = entry = _pin(package) | _needs(package)
            if _fits(_PACKAGE, package.get("name")):
                entry["name"] = package["name"]
            entry["bin"] = {
                name: path
                for name, path in table(package, "bin").items()
                if _fits(_PACKAGE, name) and isinstance(path, str) and ".." not in path
            }
            for key in package.keys() & {"os", "cpu", "libc"}:
                entry[key] = list(map(str, items(package[key])))
    return kept


def _nested(packages: dict[str, Any], depth: int = 20) -> dict[str, Any]:
    """The first format of the lock file."""
    return {
        name: _pin(package)
        | {"requires": _specs(table(package, "requires"))}
        | {"dependencies": _nested(table(package, "dependencies"), depth - 1)}
        for name, package in packages.items()
        if depth and _fits(_PACKAGE, name) and _fits(_EXACT, table(package).get("version"))
    }
