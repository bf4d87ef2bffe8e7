"""Showing and editing a file, where a browser adds nothing."""

import tarfile
from io import BytesIO
from urllib.parse import quote

import pytest

from projects.models import Project
from projects.pages.common.file_view import file_view
from projects.workspace.editing import editable_text, written_like
from projects.workspace.store import Store
from tests.support.browser import Visitor
from tests.support.git import Repo, address
from tests.support.site import ok


@pytest.mark.parametrize(
    "old, edited",
    [
        (b"a\nb", b"a\nnew\nb"),
        (b"\xef\xbb\xbfa\r\nb\r\n", b"\xef\xbb\xbfa\r\nnew\r\nb\r\n"),
        (b"a\rb\r", b"a\rnew\rb\r"),
        (b"a\r\nb\nc\n\x0c\xe2\x80\xa8", b"a\r\nnew\nb\nc\n\x0c\xe2\x80\xa8"),
    ],
)
def test_an_edit_changes_only_what_was_typed(old, edited):
    text = editable_text(old)
    assert written_like(old, text) == old
    assert written_like(old, text.replace("b", "new\nb")) == edited


def test_tables_are_cut_and_broken_ones_stay_text():
    table = file_view("a.csv", b"a,b\n" + b"1,2\n" * 200_000)["table"]
    assert (table["head"], table["rows"], table["cut"]) == (["a", "b"], 500, True)
    assert "code" in file_view("a.csv", b'a,b\n"1,2\n')


def test_a_stale_or_impossible_edit_is_refused_with_its_text(site, api, project):
    project.put({"a.txt": "one", "latin.txt": b"caf\xe9"})
    owner, at = Visitor(site, api.username), f"/projects/{project.slug}/"
    seen = project.list("revisions")[0]["commit"]
    assert "Only UTF-8 text" in owner.read(at + "edit/latin.txt")
    stale = f"{project.path}files/a.txt?unchanged_since={seen}"
    ok(api.put(stale, content="two"))
    assert api.put(stale, content="three").status_code == api.delete(stale).status_code == 409
    assert owner.post(at + "edit/a.txt", "delete", seen=seen).status_code == 409
    ok(api.delete(f"{project.path}files/a.txt"))
    for page, fields, why in [
        ("edit/a.txt", {"seen": seen}, "was deleted after"),
        ("new/", {"path": "latin.txt"}, "already exists"),
        ("new/", {"path": "latin.txt/b"}, "not a folder"),
    ]:
        refused = owner.post(at + page, "save", text="Mine", **fields).text
        assert why in refused and "\nMine</textarea>" in refused
    assert [file["path"] for file in project.list("files")] == ["latin.txt"]
    [change] = ok(api.get(f"{project.path}diff/?from={seen}")).json()["results"]
    assert (change["path"], change["lines"][1:]) == ("a.txt", ["-one"])


def test_an_edited_script_stays_runnable(site, api, project):
    script, archive = tarfile.TarInfo("run.sh"), BytesIO()
    script.mode = 0o755
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.addfile(script)
    head = ok(api.post(f"{project.path}archive/", content=archive.getvalue())).json()["head"]
    owner = Visitor(site, api.username)
    owner.submit(f"/projects/{project.slug}/edit/run.sh", "save", seen=head, text="ls\r\n")
    assert (project.list("files")[0]["kind"], project.read("run.sh")) == ("executable", b"ls\n")


def test_a_pushed_file_with_an_odd_name_is_changed_in_place(site, api, project, tmp_path):
    names, mine = ["2026／27.md", "a\\b.txt", "notes "], Repo(tmp_path / "mine")
    head = mine.commit(dict.fromkeys([*names, "notes"], "Old"))
    mine("push", address(site, api, project.slug), "main")
    owner, row = Visitor(site, api.username), Project.objects.get(slug=project.slug)
    for name in names:
        owner.submit(f"/projects/{project.slug}/edit/{quote(name)}", "save", seen=head, text="Page")
        assert project.read(quote(name)) == b"Page"
        saved = ok(api.put(f"{project.path}files/{quote(name)}", content="API")).json()
        assert (saved["path"], project.read(quote(name))) == (name, b"API")
        assert Store(row.pk).locate(row.tree, name)[0] == name  # As a role finds it.
    assert {file["path"] for file in project.list("files")} == {*names, "notes"}
    assert project.read("notes") == b"Old"
