"""Compares the outlines of files before and after a task."""

from collections import Counter
from collections.abc import Mapping

from runs.gate.code.languages import outline
from runs.gate.code.outline import Function, Outline, Weight
from runs.gate.code.units import Unit

_ABSENT = Outline()


def changed_units(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> list[Unit]:
    """The changed code, by path and then by position. Both mappings hold only files that differ."""
    old = {path: outline(path, data) for path, data in before.items()}
    new = {path: outline(path, after[path]) for path in sorted(after)}
    functions = _changed_functions(old, new)
    deleted = [source for path, source in old.items() if path not in new]
    # Beside changed functions, the statements that only wire them up are no program of their own.
    least = Weight.PLAIN if any(functions.values()) else Weight.LAUNCH

    units = []
    for path, source in new.items():
        data = after[path]
        names = _unique_names(source)
        for function in functions[path]:
            name = names[id(function)]
            units.append(Unit(path, name, source.on_page, data, function.hollow, function.wrong))
        weight = Weight.LOGIC if functions[path] else least
        statements = _statements(source, weight)
        origins = [old[path]] if path in old else deleted
        if statements and all(statements != _statements(origin, weight) for origin in origins):
            units.append(Unit(path, "", source.on_page, data, source.emptied, None))
    return units


def _changed_functions(
    old: Mapping[str, Outline], new: Mapping[str, Outline]
) -> dict[str, list[Function]]:
    # A function may have moved only if its name left its file; otherwise it was copied.
    left: set[tuple[str, str]] = set()
    for path, source in old.items():
        kept = {function.name for function in new.get(path, _ABSENT).functions}
        left |= {_key(function) for function in source.functions if function.name not in kept}

    changed = {}
    for path, source in new.items():
        known = {_key(function) for function in old.get(path, _ABSENT).functions}
        changed[path] = [
            function
            for function in source.functions
            if _key(function) not in known and _key(function) not in left
        ]
    return changed


def _key(function: Function) -> tuple[str, str]:
    return function.name, function.fingerprint


def _statements(source: Outline, least: Weight) -> list[str]:
    # In a file that does nothing when it is loaded, even computed values are constants.
    is_script = any(
        statement.acts and statement.weight > Weight.LAUNCH for statement in source.statements
    )
    return [
        statement.fingerprint
        for statement in source.statements
        if statement.weight >= least and (is_script or statement.acts)
    ]


def _unique_names(source: Outline) -> dict[int, str]:
    """Names by `id`. A getter and its setter, or two handlers of one route, share a name."""
    totals = Counter(function.name for function in source.functions)
    seen: Counter[str] = Counter()
    names = {}
    for function in source.functions:
        name = function.name
        if totals[name] > 1:
            name = f"{name} (line {function.line})"
        seen[name] += 1
        names[id(function)] = name if seen[name] == 1 else f"{name} #{seen[name]}"
    return names
