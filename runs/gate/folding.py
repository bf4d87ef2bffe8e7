"""Running many standing checks as one command, so that they do not pile up.

A runner's start-up costs far more than most tests. So plain calls of one runner on files that
have not changed are tried together, and one by one only if that does not cleanly pass.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from runs.gate.runner import Command

_PLAIN = re.compile(r"((?:python3? -m )?pytest|python3? -m unittest)((?: +[\w./:=-]+)+)")
_COSMETIC = re.compile(r"-[qvxs]+|--tb=\w+|--quiet|--verbose|--no-header")
_ANY_PASS = re.compile(r"(\d+ )?passed|OK|")
_NOT_ALL_RAN = re.compile(r"\d+ (skipped|xfailed|deselected)|skipped=|expected failures=")


def fold(commands: Sequence[Command], changed: Collection[str]) -> dict[Command, list[Command]]:
    """Each folded command, with the checks that it stands for."""
    groups: dict[str, dict[Command, list[str]]] = defaultdict(dict)
    for check in commands:
        match = _PLAIN.fullmatch(check.command)
        if match and not check.seconds and _ANY_PASS.fullmatch(check.expect):
            targets = [word for word in match[2].split() if not _COSMETIC.fullmatch(word)]
            if targets and all(_unchanged(target, changed) for target in targets):
                groups[match[1]][check] = targets
    folded = {}
    for runner, members in groups.items():
        if len(members) > 2:
            targets = sorted({target for each in members.values() for target in each})
            folded[Command(" ".join([runner, "-q", *targets]))] = list(members)
    return folded


def ran_everything(output: str, members: Sequence[Command]) -> bool:
    """A member that expects a number of passes would notice a skipped test. So must the fold."""
    return not (any(member.expect for member in members) and _NOT_ALL_RAN.search(output))


def _unchanged(target: str, changed: Collection[str]) -> bool:
    stem = target.partition("::")[0].removesuffix(".py").replace(".", "/")
    touched = (path.removesuffix(".py") + "/" for path in changed)
    folder = stem.rstrip("/") + "/"
    return stem[:1].isalnum() and not any(
        path.startswith(folder) or folder.startswith(path) for path in touched
    )
