"""Step 1: the declared files are really there."""

from collections.abc import Iterator, Sequence

from projects.errors import Refusal, TooLarge
from projects.workspace.merge import CONFLICT_MARKER
from projects.workspace.store import FOLDER, LINK, Store
from projects.workspace.totals import check_growth
from runs.gate.formats import parse_error
from runs.gate.testfiles import is_test


def delivery_problems(
    store: Store, declared: Sequence[str], run_base: str, base: str, draft: str
) -> Iterator[str]:
    if problem := size_problem(store, run_base, draft):
        yield problem
        return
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
    news = {path: new for path, (_, new) in changes.items() if new and new.mode != LINK}
    for path, data in store.stream(news):
        if CONFLICT_MARKER in data:
            yield f"{path} still holds a <<<<<<< conflict marker."
        elif path in own and not is_test(path) and "fixtures" not in path.split("/"):
            error, old = parse_error(path, data), changes[path].old
            if error and not (old and parse_error(path, store.data(old))):
                yield f"{path} does not parse: {error}"


def size_problem(store: Store, base: str, draft: str) -> str:
    try:
        check_growth(store, base, draft)
    except TooLarge as refusal:
        return f"{refusal} Delete what is not needed."
    return ""
