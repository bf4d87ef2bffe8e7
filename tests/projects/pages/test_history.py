"""Comparing revisions, and starting a project from one."""

import re
from html import unescape

from tests.support.browser import Visitor, add_member
from tests.support.site import Project as ApiProject
from tests.support.site import ok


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


def test_the_rest_of_a_long_difference_is_that_of_the_same_comparison(site, api, project):
    for word in ("first", "second", "third"):
        project.put({"long.txt": "".join(f"{word} {number}\n" for number in range(300))})
    _, second, first = (revision["commit"] for revision in project.list("revisions"))
    owner, at = Visitor(site, api.username), f"/projects/{project.slug}/compare/"
    page = owner.get(f"{at}?from={first}&to={second}").text
    assert "second 299" not in page
    whole = owner.get(at + unescape(re.search(r'href="([^"]+)">Show \d+ more lines', page)[1])).text
    assert "first 0" in whole and "second 299" in whole and "third" not in whole
