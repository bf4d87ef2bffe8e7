"""The command that runs a tree's own tests, as far as its files tell."""

import json
import re

from projects.workspace.store import FOLDER, Store

_PYTHON_TEST = re.compile(r"test_.*\.py|.*_test\.py|conftest\.py")
_PYTEST_SETTINGS = re.compile(r"^\[(tool[.:])?pytest", re.MULTILINE)
_DEEPEST, _MOST_FOLDERS = 3, 50


def find_test_command(store: Store, tree: str) -> str:
    """A runner's own command goes before `make test`, which often installs things first."""
    names = store.entries(tree)

    def text(*paths: str) -> str:
        return "\n".join((store.read(tree, p) or b"").decode(errors="replace") for p in paths)

    if _PYTEST_SETTINGS.search(text("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")):
        return "pytest -q"
    if "conftest.py" not in names and "DJANGO_SETTINGS_MODULE" in text("manage.py"):
        return "python manage.py test"
    if _has_test_script(text("package.json")):
        return "npm test"
    if _has_python_tests(store, tree):
        return "pytest -q"
    if re.search(r"^test\s*:(?!=)", text("Makefile", "makefile", "GNUmakefile"), re.MULTILINE):
        return "make test"
    others = {
        "tests.py": "pytest -q tests.py",
        "go.mod": "go test ./...",
        "Cargo.toml": "cargo test",
    }
    return next((command for name, command in others.items() if name in names), "")


def _has_test_script(manifest: str) -> bool:
    try:
        return "no test specified" not in json.loads(manifest.lstrip("\ufeff"))["scripts"]["test"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def _has_python_tests(store: Store, tree: str) -> bool:
    level = [tree]
    for _ in range(_DEEPEST + 1):
        entries = [entry for folder in level for entry in store.entries(folder).items()]
        if any(_PYTHON_TEST.fullmatch(name) for name, _ in entries):
            return True
        likeliest = sorted(entries, key=lambda entry: "test" not in entry[0])
        level = [entry.sha for _, entry in likeliest if entry.mode == FOLDER][:_MOST_FOLDERS]
    return False
