"""Projects, and their files, checks and rules."""

import socket
from urllib.parse import urlsplit

from projects.workspace.paths import MAX_FILE_BYTES
from tests.support.site import Project, ok


def test_a_project_with_a_chinese_name_is_created_paged_and_changed(api):
    project = Project(api, "自我介绍")
    assert project.slug.startswith("自我介绍")
    project.put({"文档/一 & 二.txt": "你好", "文档/三.txt": "三", "z.txt": "z"})
    url, paths = f"{project.path}files/?limit=1", []
    while url:
        page = ok(api.get(url)).json()
        url, paths = page["next"], paths + [file["path"] for file in page["results"]]
    assert paths == ["z.txt", "文档/一 & 二.txt", "文档/三.txt"]
    assert project.read("文档/一 & 二.txt").decode() == "你好"

    ok(api.patch(project.path, json={"approve_result": "always"}))
    changed = ok(api.patch(project.path, json={"name": "New", "approve_plan": True})).json()
    assert ok(api.get("projects/")).json()["results"] == [changed]
    assert (changed["name"], changed["slug"]) == ("New", project.slug)
    assert (changed["approve_plan"], changed["approve_result"]) == (True, "always")
    assert "approve_result" in api.patch(project.path, json={"approve_result": "x"}).text
    assert [(m["username"], m["level"]) for m in project.list("members")] == [
        (api.username, "owner")
    ]


def test_a_file_keeps_its_bytes_and_its_history(api, project):
    url, data = f"{project.path}files/a/b.bin", bytes(range(256)) + b"\r\n"
    assert ok(api.get(project.path)).json()["head"] is None
    for kind in ["application/json", "multipart/form-data", "application/x-www-form-urlencoded"]:
        first = ok(api.put(url, content=data, headers={"Content-Type": kind})).json()
        assert project.read("a/b.bin") == data
    ok(api.put(url, content=iter([b"in ", b"chunks"])))
    assert project.read("a/b.bin") == b"in chunks"
    ok(api.put(url, content=b""))
    assert project.read("a/b.bin") == b""
    old = {"revision": first["revision"][:8]}
    assert api.delete(url, params=old).status_code == 400
    assert [api.delete(url).status_code for _ in range(2)] == [204, 404]
    assert ok(api.get(url, params=old)).content == data
    assert (
        ok(api.get(f"{project.path}files/", params=old)).json()["results"][0]["path"] == "a/b.bin"
    )
    assert api.get(url, params={"revision": "nonsense"}).status_code == 404
    assert project.list("files") == [] and len(project.list("revisions")) == 4


def test_a_page_is_served_so_that_it_cannot_run(api, project):
    project.put({"a.html": "<script>alert(1)</script>"})
    headers = ok(api.get(f"{project.path}files/a.html", headers={"Accept": "text/html"})).headers
    assert headers["Content-Type"] == "application/octet-stream"
    assert headers["Content-Disposition"] == 'attachment; filename="a.html"'
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert "sandbox" in headers["Content-Security-Policy"]


def test_bad_paths_are_refused(api, project):
    project.put({"a/b": "x"})
    for path in ["%2e%2e/x", ".git/config", "/x", "a", "a/b/c", "new/", "x%00", "n" * 300]:
        response = api.put(f"{project.path}files/{path}", content="x")
        assert (response.status_code, response.json()["error"]["code"]) == (400, "invalid"), path
        assert project.read(path) is None
    assert len(project.list("revisions")) == 1


def test_the_size_limit_is_exact_and_needs_no_upload(site, api, project):
    url, largest = f"{project.path}files/big", bytes(MAX_FILE_BYTES)
    ok(api.put(url, content=largest))
    for content in (largest + b"x", iter([largest, b"x"])):
        response = api.put(url, content=content)
        assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")
    assert project.read("big") == largest
    address = urlsplit(site.url)
    with socket.create_connection((address.hostname, address.port), timeout=5) as wire:
        wire.sendall(
            f"PUT /api/v1/{url} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {10**10}\r\n"
            f"Authorization: {api.headers['Authorization']}\r\n\r\n".encode()
        )
        assert wire.recv(100).startswith(b"HTTP/1.1 413")


def test_a_check_is_changed_field_by_field(api, project):
    check = project.add("checks", command="echo hi", expect="hi", seconds=5)
    url = f"{project.path}checks/{check['id']}/"
    changed = ok(api.patch(url, json={"command": "echo hi there"})).json()
    assert (changed["command"], changed["expect"], changed["seconds"]) == ("echo hi there", "hi", 5)
    cleared = ok(api.patch(url, json={"expect": None, "seconds": None})).json()
    assert (cleared["expect"], cleared["seconds"]) == (None, None)
    assert ok(api.get(url)).json() == cleared
    other = project.add("checks", command="true")
    assert api.patch(url, json={"command": "true"}).status_code == 409
    assert api.patch(url, json={"seconds": 0}).status_code == 400
    assert api.delete(url).status_code == 204
    assert project.list("checks") == [other]


def test_a_rule_is_reached_only_through_its_own_project(api, project):
    rule = project.add("rules", text="British spelling")
    url, elsewhere = (f"{each.path}rules/{rule['id']}/" for each in (project, Project(api)))
    for method in ("GET", "PATCH", "DELETE"):
        assert api.request(method, elsewhere, json={"text": "x"}).status_code == 404
    ok(api.patch(url, json={"text": "Oxford spelling"}))
    assert [rule["text"] for rule in project.list("rules")] == ["Oxford spelling"]
    ok(api.delete(url))
    assert project.list("rules") == []
