"""Which files are tests, and trees that take them from one side and the code from the other."""

import re
from collections.abc import Collection, Iterable, Sequence

from projects.errors import Refusal
from projects.workspace.paths import clean_path
from projects.workspace.store import Change, Store

_TEST = re.compile(
    r"""(^|/)(tests?|__tests__|__mocks__|__snapshots__|testdata)/
    | (^|/)(test_[^/]* | [^/]*(_test|\.test|\.spec)\.[^/]* | tests?\.(py|[cm]?js|sh) | conftest\.py
        | \.?pytest\.(ini|toml) | tox\.ini | \.mocharc[^/]*
        | (jest|vitest|playwright|karma|ava)\.(config|conf|setup)\.[^/]*)$""",
    re.VERBOSE,
)
# Files that hold a test runner's configuration among other things, and how to find that part.
_SHARED = {
    "pyproject.toml": re.compile(rb"^\[tool\.pytest.*?(?=^\[|\Z)", re.MULTILINE | re.DOTALL),
    "setup.cfg": re.compile(rb"^\[tool:pytest\].*?(?=^\[|\Z)", re.MULTILINE | re.DOTALL),
    "package.json": re.compile(rb'"(?:pre)?test[\w:-]*"\s*:\s*"(?:[^"\\]|\\.)*"'),
}


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def with_tests_from(store: Store, tree: str, other: str) -> str:
    """`tree` with the test files of `other`: all that is kept of a reviewer's edits."""
    changes = store.changes(tree, other)
    tests = {path: new for path, (_, new) in changes.items() if is_test(path)}
    # A test file that would displace other files is no edit to tests alone.
    result = store.apply(tree, tests)
    return result if all(map(is_test, store.changes(tree, result))) else tree


def with_earlier_tests(store: Store, tree: str, base: str, retired: Collection[str]) -> str:
    """`tree` with every test file as it stood in `base`, new ones removed, but for the retired."""
    names = [_normal(name) for name in retired]
    restored = {
        path: change.old
        for path, change in store.changes(base, tree).items()
        if (is_test(path) or _changes_runner(store, path, change))
        and not any(f"{path}/".startswith(f"{name}/") for name in names)
    }
    return store.apply(tree, restored)


def agreed(outdates: Iterable[str], retires: Sequence[Iterable[str]]) -> list[str]:
    """What the producer calls outdated and a reviewer agrees to retire."""
    names = {_normal(name) for retire in retires for name in retire}
    return [name for name in outdates if _normal(name) in names]


def _changes_runner(store: Store, path: str, change: Change) -> bool:
    if (pattern := _SHARED.get(path.rpartition("/")[2])) is None:
        return False
    old, new = ([p.split() for p in pattern.findall(store.data(f))] if f else [] for f in change)
    return old != new


def _normal(name: str) -> str:
    """A test's id stands for its file. A command is only ever compared with itself."""
    try:
        return clean_path(name.partition("::")[0] if " " not in name.strip() else name)
    except Refusal:
        return name.strip()
