"""What a command may leave behind without it joining a revision."""

from collections.abc import Callable
from io import BytesIO

from dulwich.ignore import IgnoreFilter, read_ignore_patterns

from projects.workspace.paths import parents

_DEEPEST = 64  # Matching a path takes time in the square of its depth.
_LITTER = IgnoreFilter(
    b""".git __pycache__/ *.py[co] node_modules .venv/ venv/ *.egg-info/ .pytest_cache/ .mypy_cache/
    .ruff_cache/ .hypothesis/ .tox/ .coverage .nyc_output/ .DS_Store""".split()
)


class Ignored:
    """The usual litter, and whatever the workspace's .gitignore files name."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        self._read = read
        self._filters: dict[str, IgnoreFilter | None] = {}

    def __call__(self, path: str, *, folder: bool) -> bool:
        if path.count("/") >= _DEEPEST:
            return True
        name = f"{path}/" if folder else path
        for prefix in reversed(["", *(parent + "/" for parent in parents(path))]):
            if prefix not in self._filters:
                data = self._read(prefix + ".gitignore")
                patterns = read_ignore_patterns(BytesIO(data))
                self._filters[prefix] = IgnoreFilter(patterns) if data else None
            rules = self._filters[prefix]
            if rules and (verdict := rules.is_ignored(name.removeprefix(prefix))) is not None:
                return verdict
        return bool(_LITTER.is_ignored(name))
