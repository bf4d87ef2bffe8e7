"""The prose and tables that a run has written, as its page shows them."""

from typing import NamedTuple

from projects.documents.export import office_format
from projects.pages.common.markup import markdown
from projects.workspace.store import Store

MOST_FILES, MOST_BYTES = 5, 100_000


class ShownText(NamedTuple):
    path: str
    prose: str  # Empty for a table, and for a text that is too long to show here.


def shown_texts(store: Store, base: str, draft: str) -> list[ShownText]:
    changes = store.changes(base, draft).items()
    files = [(path, new) for path, (_, new) in changes if new and office_format(path)]
    shown = []
    for path, data in store.stream(dict(files[:MOST_FILES])):
        is_prose = office_format(path) == "docx" and len(data) <= MOST_BYTES
        prose = markdown(data.decode("utf-8-sig", "replace")) if is_prose else ""
        shown.append(ShownText(path, prose))
    return sorted(shown)
