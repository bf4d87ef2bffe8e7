"""Edits, comparisons, forks, previews and search, where a browser adds nothing."""

import tarfile
import time
from io import BytesIO
from unittest.mock import patch

import httpx2
import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from projects.access import Actor
from projects.models import Project, User
from projects.pages.common.file_view import file_view
from projects.previews.grants import LIFETIME, preview_root
from projects.workspace.editing import editable_text, written_like
from runs.models import Run
from tests.support.browser import Visitor, add_member, words
from tests.support.replies import calls
from tests.support.site import Project as ApiProject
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
    for address, fields, why in [
        ("edit/a.txt", {"seen": seen}, "was deleted after"),
        ("new/", {"path": "latin.txt"}, "already exists"),
        ("new/", {"path": "latin.txt/b"}, "not a folder"),
    ]:
        refused = owner.post(at + address, "save", text="Mine", **fields).text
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


def test_a_viewer_starts_a_project_from_an_old_revision(new_api, api):
    project = ApiProject(api, "Source")
    project.put({"src/a.txt": "old"})
    origin = {"project": project.slug, "revision": project.list("revisions")[0]["commit"]}
    project.put({"src/a.txt": "new"})
    ok(api.patch(project.path, json={"web_access": False}))
    other, body = new_api(), {"name": "Fork", "start_from": origin}
    assert other.post("projects/", json=body).status_code == 404
    assert other.post("projects/", json=body | {"start_from": 5}).status_code == 400
    add_member(project, other.username, "viewer")
    fork = ok(other.post("projects/", json=body)).json()
    ok(api.post(f"{project.path}delete/", json={"name": "Source"}))
    at = f"projects/{fork['slug']}/"
    assert not fork["web_access"] and ok(other.get(at + "files/src/a.txt")).text == "old"
    assert ok(other.get(at + "events/verify/")).json()["intact"]


def test_a_previews_address_grants_one_tree_for_a_while(site, api):
    project = ApiProject(api)
    project.put({"index.html": "Old"})
    url = ok(api.get(f"{project.path}preview/")).json()["url"]
    old_tree = Project.objects.get(slug=project.slug).tree
    project.put({"index.html": "New", "later.txt": "Later"})
    assert httpx2.get(url).text.endswith("</script>Old")
    assert (httpx2.get(url + "later.txt").status_code, httpx2.post(url).status_code) == (404, 405)

    row, user = Project.objects.get(slug=project.slug), User.objects.get(username=api.username)
    own = site.url + preview_root(Actor.of(user), row, row.tree)
    with patch("time.time", return_value=time.time() - LIFETIME.total_seconds() - 5):
        expired = site.url + preview_root(Actor.of(user), row, row.tree)
    for refused in (expired, url.replace(old_tree, row.tree), f"{site.url}/preview/%00/"):
        assert httpx2.get(refused).status_code == 403
    user.tokens.all().delete()
    assert (httpx2.get(url).status_code, httpx2.get(own).status_code) == (403, 200)
    user.set_unusable_password()
    user.save()
    assert httpx2.get(own).status_code == 403


def test_search_among_a_thousand_runs(api, project, model):
    model.script(scheduler=[calls("reply", text="销售额增长了 5%_ <b>")])
    first = Run.objects.get(pk=project.run("Résumé of the year")["id"])
    client, at = Client(SERVER_NAME="localhost"), f"/projects/{project.slug}/search/"
    client.force_login(User.objects.get(username=api.username))

    def search(query):
        with CaptureQueriesContext(connection) as queries:
            return words(client.get(at, {"q": query}).text), len(queries)

    few = search("year")[1]
    same = {"project": first.project, "endpoint": first.endpoint, "status": "answered"}
    Run.objects.bulk_create(Run(number=n, request=f"Year {n}", **same) for n in range(2, 1001))
    page, many = search("year")
    assert many == few and "Year 1000" in page and "Older" in page
    assert "5%_ <b>" in search("增长")[0] and "No run matches" in search("(\0")[0]
    assert "the limit is 200" in search("x" * 201)[0]
    for query, numbers in [("RÉSUMÉ　销售", [1]), ("%", [1]), ('"year 77" 7', [779, 778])]:
        found = ok(api.get(f"{project.path}runs/", params={"q": query, "limit": 2})).json()
        assert [run["number"] for run in found["results"]] == numbers
