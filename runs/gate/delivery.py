"""Step 1: the declared files are really there."""

from collections.abc import Iterator, Sequence

from projects.errors import Refusal
from projects.workspace.merge import CONFLICT_MARKER
from projects.workspace.store import FOLDER, LINK, Store
from runs.gate.formats import parse_error
from runs.gate.testfiles import is_test


def delivery_problems(
    store: Store, declared: Sequence[str], run_base: str, base: str, draft: str
) -> Iterator[str]:
    found = []
    for name in declared:
        try:
            path, file = store.locate(draft, name)
            if file:
                found.append(file)
            elif not store.locate(base, name)[1]:  # A file that the task deleted may be named.
                yield f"{path} is declared but does not exist. Write it with write_file."
        except Refusal as refusal:
            yield str(refusal)
    changes = store.changes(run_base, draft)
    if found and not any(file.mode == FOLDER or store.data(file).strip() for file in found):
        yield "Every declared file is empty."

    own = store.changes(base, draft)
    olds, news = store.versions({p: c for p, c in changes.items() if c.new and c.new.mode != LINK})
    for path, data in news.items():
        if CONFLICT_MARKER in data:
            yield f"{path} still holds a <<<<<<< conflict marker."
        elif path in own and not is_test(path) and "fixtures" not in path.split("/"):
            error = parse_error(path, data)
            if error and not (path in olds and parse_error(path, olds[path])):
                yield f"{path} does not parse: {error}"
