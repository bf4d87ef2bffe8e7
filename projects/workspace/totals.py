"""Holding a change to the project's totals, at the cost of the change."""

from django.core.cache.backends.locmem import LocMemCache

from projects.models import EMPTY_TREE
from projects.workspace.paths import check_totals
from projects.workspace.store import Store

# A tree never changes, so a process counts one in full only once, and then follows its changes.
_COUNTED = LocMemCache("tree totals", {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": 5000}})


def check_growth(store: Store, before: str, after: str) -> None:
    """A change that adds nothing is always allowed, so a project can get back under a limit."""
    had = _COUNTED.get(before) or _count(store, EMPTY_TREE, (0, 0), before)
    files, size = _COUNTED.get(after) or _count(store, before, had, after)
    check_totals(files if files > had[0] else 0, size if size > had[1] else 0)


def _count(store: Store, before: str, had: tuple[int, int], after: str) -> tuple[int, int]:
    changes = store.changes(before, after).values()
    olds, news = [old for old, _ in changes if old], [new for _, new in changes if new]
    totals = had[0] + len(news) - len(olds), had[1] + store.size(news) - store.size(olds)
    _COUNTED.set(after, totals)
    return totals
