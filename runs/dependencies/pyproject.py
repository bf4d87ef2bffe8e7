"""The requirements in pyproject.toml, and the versions that a lock file prefers."""

import re
from collections.abc import Iterator
from typing import Any

from packaging.utils import canonicalize_name

from runs.dependencies.files import Files, items, table
from runs.dependencies.requirements import Requirements, plain

_SOURCE = "pyproject.toml"
_FOR_TESTS = frozenset({"test", "tests", "testing", "dev", "develop", "development"})


def add_pyproject(found: Requirements, document: dict[str, Any]) -> None:
    project, uv = table(document, "project"), table(document, "tool", "uv")
    elsewhere = {
        canonicalize_name(name)
        for name, source in table(uv, "sources").items()
        if table(source).keys() & {"git", "url", "path", "workspace"}
    } - {found.own_name}

    def add(lines: list[Any]) -> None:
        for line in lines:
            # The index's package of that name would be somebody else's.
            if (named := plain(line)) and canonicalize_name(named.name) in elsewhere:
                found.left_out.append(f"{line} ({_SOURCE}, tool.uv.sources)")
            else:
                found.add(line, _SOURCE)

    add([*items(project.get("dependencies")), *items(uv.get("dev-dependencies"))])
    add(list(_groups(_by_name(table(document, "dependency-groups")))))
    add(list(_poetry(table(document, "tool", "poetry"))))
    extras = _by_name(table(project, "optional-dependencies"))
    while names := extras.keys() & (_FOR_TESTS | found.own_extras):  # One can name another.
        add(items(extras.pop(min(names))))


def locked_versions(files: Files) -> set[str]:
    pins = (
        plain(f"{package.get('name')}=={package.get('version')}")
        for lock in ("uv.lock", "poetry.lock")
        for package in map(table, items(files.toml(lock).get("package")))
    )
    return {str(pin) for pin in pins if pin}


def _by_name(entries: dict[str, Any]) -> dict[str, Any]:
    return {canonicalize_name(name): value for name, value in entries.items()}


def _groups(groups: dict[str, Any]) -> Iterator[object]:
    pending = sorted(_FOR_TESTS)
    while pending:
        for entry in items(groups.pop(pending.pop(), None)):
            if other := table(entry).get("include-group"):
                pending.append(canonicalize_name(str(other)))
            else:
                yield entry


def _poetry(poetry: dict[str, Any]) -> Iterator[str]:
    tables = [table(poetry, "dependencies"), table(poetry, "dev-dependencies")]
    tables += [table(poetry, "group", name, "dependencies") for name in sorted(_FOR_TESTS)]
    for name, choices in (entry for each in tables for entry in each.items()):
        for choice in items(choices) or [choices]:
            details = table(choice) or {"version": choice}
            if name != "python" and not details.get("optional"):
                yield _poetry_line(name, details)


def _poetry_line(name: str, details: dict[str, Any]) -> str:
    if place := details.get("git") or details.get("url") or details.get("path"):
        return f"{name} @ {place}"
    extras = ",".join(map(str, items(details.get("extras"))))
    versions = ",".join(sign + number for sign, number in _bounds(details.get("version", "*")))
    markers = [f"python_version {s} '{n}'" for s, n in _bounds(details.get("python", "*"))]
    markers += [f"({details['markers']})"] if "markers" in details else []
    return f"{name}[{extras}]{versions};{' and '.join(markers)}".removesuffix(";")


def _bounds(text: object) -> Iterator[tuple[str, str]]:
    """Poetry's `^1.2` and `~1.2` as comparisons. Of alternatives, the last is taken."""
    last = str(text).rpartition("|")[2]
    for sign, number in re.findall(r"([<>=!~^]*)\s*(\d[\w.*+!]{0,50})", last):
        if sign not in ("^", "~"):
            yield "==" if sign in ("", "=") else sign, number
            continue
        parts = [int(part) for part in re.findall(r"\d+", number)[:3]]
        held = next((i for i, part in enumerate(parts) if part), 2) if sign == "^" else 1
        *same, raised = parts[: held + 1]
        yield ">=", number
        yield "<", ".".join(map(str, [*same, raised + 1]))
