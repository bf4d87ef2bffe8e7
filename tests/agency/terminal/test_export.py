"""What `--out` does to a person's folder."""

import pytest

from agency.terminal.export import export, usable_folder
from projects.access import TERMINAL, locked
from projects.errors import Refusal
from projects.operations.projects import create_project
from projects.operations.revisions import move_head
from projects.workspace.store import LINK, RUNNABLE, Content, Store


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def commit(db, out):
    """Commits these edits and exports the head. Returns the paths that were left alone."""
    created = create_project(TERMINAL, "Out")

    def commit(edits):
        edits = {path: Content(e) if isinstance(e, bytes) else e for path, e in edits.items()}
        with locked(created.pk) as project:
            move_head(project, TERMINAL, Store(project.pk).apply(project.tree, edits), "Edit")
        return set(export(project, project.tree, out))

    return commit


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_it_follows_changes_deletions_and_changes_of_kind(commit, out):
    commit({"a": b"1", "gone/deep/b": b"2", "c": b"3", "d/e": b"4"})
    (out / "a").chmod(0o600)
    script, link = Content(b"#!/bin/sh", RUNNABLE), Content(b"a", LINK)
    edits = {"a": b"5", "gone/deep/b": None, "c": None, "c/f": b"6", "d/e": None, "d": script}
    assert not commit({**edits, "link": link})
    assert held(out) == {"a": b"5", "c/f": b"6", "d": b"#!/bin/sh", "link": b"5"}
    assert not (out / "gone").exists() and (out / "link").is_symlink()
    assert (out / "d").stat().st_mode & 0o100 and (out / "a").stat().st_mode & 0o777 == 0o600


def test_a_persons_files_and_edits_stay(commit, out):
    commit({"edited": b"1", "dir/deleted": b"2", "dir/same": b"3"})
    mine = {"edited": b"x", "dir/deleted": b"y", "dir/copy": b"3", "new": b"z", "file": b""}
    for path, data in mine.items():
        (out / path).write_bytes(data)
    edits = {"edited": b"4", "dir/deleted": None, "dir/same": None, "new": b"5", "file/a": b"6"}
    assert commit(edits) == {"edited", "new", "file/a"}
    assert held(out) == mine


def test_no_link_is_followed(commit, out, tmp_path):
    commit({"dir/old": b"1", "soft": b"1", "hard": b"1"})
    elsewhere = (out / "dir").rename(tmp_path / "elsewhere")
    (out / "dir").symlink_to(elsewhere)
    (out / "soft").rename(elsewhere / "soft")
    (out / "soft").symlink_to(elsewhere / "soft")
    (out / "dangling").symlink_to(elsewhere / "nothing")
    (elsewhere / "hard").hardlink_to(out / "hard")
    edits = {"dir/old": None, **dict.fromkeys(["dir/new", "soft", "hard", "dangling"], b"2")}
    assert commit(edits) == {"dir/new", "soft", "dangling"}
    assert held(elsewhere) == {"old": b"1", "soft": b"1", "hard": b"1"}


def test_an_unusable_folder_is_refused(out):
    (out / "file").touch()
    (out / "dangling").symlink_to("nothing")
    for name in ("", out / "file", out / "dangling", out / ("x" * 300)):
        with pytest.raises(Refusal, match="--out"):
            usable_folder(str(name))
    assert not usable_folder(str(out / "new/folder")).parent.exists()
