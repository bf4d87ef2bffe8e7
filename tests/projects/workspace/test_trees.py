import os

import pytest
from dulwich.index import commit_tree
from dulwich.object_store import MemoryObjectStore
from dulwich.objects import Blob
from hypothesis import given, settings
from hypothesis import strategies as st

from projects.access import TERMINAL
from projects.models import EMPTY_TREE
from projects.operations.projects import create_project
from projects.workspace.checkout import Checkout
from projects.workspace.merge import merge
from projects.workspace.paths import parents
from projects.workspace.store import PLAIN, RUNNABLE, Content, Store

# Few names, so that a file in one state is often a folder in the next.
paths = st.lists(st.sampled_from(["a", "b", "a.b", "文"]), min_size=1, max_size=3).map("/".join)
contents = st.builds(
    Content, st.sampled_from([b"", b"1\n", b"2\n"]), st.sampled_from([PLAIN, RUNNABLE])
)
states = st.dictionaries(paths, contents, max_size=5).map(
    lambda files: {p: c for p, c in files.items() if not files.keys() & set(parents(p))}
)
quick = settings(max_examples=60)


@pytest.fixture(scope="module")
def store(db):
    return Store(create_project(TERMINAL, "Trees").pk)


def on_disk(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(p.relative_to(folder)): Content(p.read_bytes(), p.stat().st_mode) for p in files}


@quick
@given(states, states)
def test_edits_give_the_tree_that_git_would(store, first, second):
    tree = store.apply(store.apply(EMPTY_TREE, first), dict.fromkeys(first) | second)
    blobs = [(p.encode(), Blob.from_string(c.data).id, c.mode) for p, c in second.items()]
    assert tree == commit_tree(MemoryObjectStore(), blobs).decode()
    assert Store(store.project_id).files(tree).keys() == second.keys()


@quick
@given(states, states, states)
def test_a_checkout_follows_trees_and_commands(store, tmp_path_factory, first, second, third):
    one, two, three = (store.apply(EMPTY_TREE, state) for state in (first, second, third))
    folder = tmp_path_factory.mktemp("checkout")
    checkout = Checkout(store, folder)
    checkout.move_to(one)
    checkout.move_to(two)
    assert on_disk(folder) == second

    command = Checkout(store, folder)
    command.reset_to(three, {})
    assert (checkout.capture(), checkout.tree) == ([], three)

    command.reset_to(two, dict.fromkeys(second, b"broken"))
    os.mkfifo(folder / "pipe")
    checkout.reset_to(one, {})
    assert on_disk(folder) == first
    assert {path.name for path in folder.iterdir()} == {path.split("/")[0] for path in first}


@quick
@given(states, states, states)
def test_a_merge_without_conflicts_loses_no_change(store, base, ours, theirs):
    trees = [store.apply(EMPTY_TREE, state) for state in (base, ours, theirs)]
    merged = merge(store, *trees)
    if not merged.conflicts:
        result = dict(store.stream(store.files(merged.tree)))
        for side in (ours, theirs):
            for path in base.keys() | side.keys():
                old, new = (state[path].data if path in state else None for state in (base, side))
                if old != new and (old, new) != (None, b""):
                    assert result.get(path) == new
