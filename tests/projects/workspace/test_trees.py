import os
import subprocess

import pytest
from django.template.loader import render_to_string
from dulwich.index import commit_tree
from dulwich.object_store import MemoryObjectStore
from dulwich.objects import Blob
from hypothesis import given, settings
from hypothesis import strategies as st

from projects.access import TERMINAL
from projects.errors import TooLarge
from projects.models import EMPTY_TREE
from projects.operations.files import delete_file, put_file
from projects.operations.projects import create_project
from projects.pages.common.changes import shown_changes
from projects.workspace.disk.checkout import Checkout
from projects.workspace.merge import merge
from projects.workspace.paths import parents
from projects.workspace.store import PLAIN, RUNNABLE, Content, Store
from runs.gate.delivery import delivery_problems
from runs.operations.attachments import attach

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


def test_a_used_checkout_is_made_like_a_fresh_one(store, tmp_path):
    def looks(folder):
        return {
            str(p.relative_to(folder)): (s.st_mode, s.st_nlink, p.is_file() and p.read_bytes())
            for p in [folder, *folder.rglob("*")]
            if (s := p.lstat())
        }

    names = ["a/x", "b/x", "c/x", "d/e/x", "same", "quiet", ".gitignore"]
    tree = store.apply(EMPTY_TREE, {name: Content(name.encode()) for name in names})
    used, fresh = (Checkout(store, tmp_path / name) for name in ("used", "fresh"))
    used.reset_to(tree, {})
    untouched = (used.folder / "same").stat()
    mess = """
        echo build > .gitignore; mkdir -p build empty/inner; echo 1 > build/out
        echo new > private; chmod 600 private; ln private twin; chmod 444 c/x
        mv a t; mv b a; mv t b; chmod 1700 d/e; chmod 700 .
        touch -r quiet build/t; printf QUIET > quiet; touch -r build/t quiet
    """
    subprocess.run(["sh", "-ec", mess], cwd=used.folder, check=True)
    assert used.capture() == []
    assert list(store.changes(tree, used.tree)) == [
        *(".gitignore", "a/x", "b/x", "private", "quiet", "twin")
    ]
    for wanted in (used.tree, tree):
        used.reset_to(wanted, {})
        fresh.reset_to(wanted, {})
        assert looks(used.folder) == looks(fresh.folder)
    assert (used.folder / "same").stat().st_ctime_ns == untouched.st_ctime_ns


def test_files_stream_in_order_and_in_batches_of_few_bytes(store):
    files = {f"{n}.bin": Content(bytes([n % 2]) * (3 << 20)) for n in range(5)}
    batches = list(store.batches(store.files(store.apply(EMPTY_TREE, files))))
    assert list(map(len, batches)) == [2, 2, 1]
    assert [pair for batch in batches for pair in batch] == [(p, c.data) for p, c in files.items()]


def test_each_way_in_is_held_to_the_totals(db, monkeypatch):
    project = create_project(TERMINAL, "Totals")
    for name in "abc":
        project = put_file(TERMINAL, project, name, b"1234")
    store, full = Store(project.pk), project.tree
    monkeypatch.setattr("projects.workspace.paths.MAX_FILES", 3)
    with pytest.raises(TooLarge, match="more than 3 files"):
        put_file(TERMINAL, project, "d", b"")
    with pytest.raises(TooLarge, match="more than 3 files"):
        attach(project, TERMINAL, [("d.txt", b"d")])
    draft = store.apply(full, {"d": Content(b"d")})
    [problem] = delivery_problems(store, ["d"], full, full, draft)
    assert "more than 3 files" in problem

    monkeypatch.setattr("projects.workspace.paths.MAX_PROJECT_BYTES", 5)
    with pytest.raises(TooLarge, match="come to more than"):
        put_file(TERMINAL, project, "a", b"12345")
    assert list(store.files(delete_file(TERMINAL, project, "a").tree)) == ["b", "c"]


def test_a_large_change_is_read_only_as_far_as_it_is_shown(store, monkeypatch):
    tree = store.apply(EMPTY_TREE, {f"{n:04}": Content(b"line %d" % n) for n in range(1200)})
    loaded, load = {}, store.load
    monkeypatch.setattr(store, "load", lambda shas: loaded.update(found := load(shas)) or found)
    changes = shown_changes(store, EMPTY_TREE, tree)
    page = render_to_string("projects/history/changes.html", {"changes": changes})
    assert len(loaded) == 100
    assert "line 99" in page and "line 100" not in page and page.count("Open a file below") == 1
    assert "?path=0100" in page and "200 more files changed" in page
    assert "line 1199" in shown_changes(store, EMPTY_TREE, tree, "1199")[0].rows
