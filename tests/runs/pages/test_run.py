"""A run's page, over plain HTTP."""

import re

import pytest

from projects.models import Project
from projects.workspace.store import Store
from runs.models import Evidence, Run
from runs.protocol.proof import VERIFIED
from tests.support.browser import Visitor, words
from tests.support.model import Held, Says
from tests.support.replies import ADD, calls, delivers, gives_up, passes, plans, writes

HTML = '<img src=x onerror="alert(1)"><script>alert(2)</script>'


@pytest.fixture
def owner(site, api):
    return Visitor(site, api.username)


def at(run):
    return f"/runs/{run['id']}/"


def test_message_cancel_and_continue(owner, project, model):
    held = Held(gives_up())
    model.script(scheduler=[plans()], coder=[writes({"a.txt": "begun"}), held])
    address = owner.submit(
        f"/projects/{project.slug}/", "request", text="One\r\ntwo", checks=["true", "", "ls"]
    )
    held.wait()
    run = Run.objects.get(project__slug=project.slug)
    assert (run.request, [check["command"] for check in run.checks]) == ("One\ntwo", ["true", "ls"])
    owner.submit(address, "message", text="Be brief.")
    owner.submit(address, "cancel")
    held.release()
    scene = owner.read(address)
    assert f"Cancelled by {run.author}" in scene and "said: Be brief." in scene
    assert "begun" in scene and "begun" in owner.read(f"{address}files/a.txt")

    late = owner.post(address, "message", text="Too late")
    assert late.status_code == 409 and ">Too late</textarea>" in late.text

    model.script(coder=[delivers({"b.txt": "b"})], tester=[passes()])
    continued = owner.submit(address, "continue", text="Finish it.")
    assert project.wait({"id": continued.split("/")[2]})["status"] == "delivered"
    assert project.read("a.txt") == b"begun"
    assert "Continued by#2" in owner.read(address)


def test_an_old_page_approves_nothing_that_it_did_not_show(owner, api, project, model):
    def form():
        return {"wait_id": re.search(r'name="wait_id" value="(\d+)"', owner.get(at(run)).text)[1]}

    api.patch(project.path, json={"approve_plan": True, "approve_result": "always"})
    model.script(scheduler=[plans()], coder=[delivers({"a.txt": "a"})], tester=[passes()])
    run = project.run()
    for_the_plan = form()
    owner.submit(at(run), "approve", **for_the_plan)
    assert project.wait(run)["waiting_for"] == "result"
    late = owner.post(at(run), "approve", **for_the_plan)
    assert late.status_code == 409 and "has moved on" in late.text
    assert project.read("a.txt") is None
    owner.submit(at(run), "approve", **form())
    assert project.wait(run)["status"] == "delivered"


def test_an_adopted_draft_is_a_persons_decision(owner, api, project, model):
    model.script(
        scheduler=[plans()],
        coder=[delivers({"app.py": ADD})],
        tester=lambda request: passes('python -c "import app"'),
    )
    run = project.run()
    assert "No check notices whether add works" in owner.read(at(run))
    assert "gate · Task 1 · Rejected" in owner.read(at(run))
    owner.submit(at(run), "adopt")
    assert project.read("app.py") == ADD.encode()
    page = owner.read(at(run))
    assert f"{api.username} decided to adopt this draft" in page
    assert VERIFIED not in page and "Verified" not in page
    assert 'value="adopt"' not in owner.get(at(run)).text
    for tab in ("", "history/", "files/"):
        assert "Adopted, not verified" in owner.read(f"/projects/{project.slug}/{tab}")


def test_retired_tests_come_first_and_screenshots_are_shown(owner, project, model, deliver):
    deliver({"old.txt": "old"}, "test -f old.txt")
    shot = "test -f new.txt"
    removal = calls("delete_file", path="old.txt")
    model.script(
        coder=[removal + delivers({"new.txt": "new"}, "Renamed.", outdates=["test -f old.txt"])],
        tester=[passes(shot, retire=["test -f old.txt"])],
    )
    run = project.code()
    evidence = Evidence.objects.filter(run=run["id"], command=shot).first()
    evidence.screenshots = {"a b&c.png": blob_of(project, "new.txt")}
    evidence.save()

    html = owner.get(at(run)).text
    page = words(html)
    assert page.index("agreed: test -f old.txt") < page.index("Renamed.") < page.index("Not proven")
    image = owner.get(re.search(r'class="shot" src="([^"]+)"', html)[1])
    assert (image.content, image.headers["Content-Type"]) == (b"new", "image/png")


def blob_of(project, path):
    row = Project.objects.get(slug=project.slug)
    return Store(row.pk).find(row.tree, path).sha


def test_html_from_models_and_people_stays_text(owner, project, model):
    prose = f"{HTML}\n\n![x](https://example.invalid/x.png) [y](javascript:alert(3))"
    name = "<img src=y>.md"
    model.script(
        scheduler=[plans(HTML, rules=[HTML])],
        coder=[Says(prose, delivers({name: prose, "a.html": HTML}, prose))],
        tester=lambda request: passes(f"echo '{HTML}'"),
    )
    run = project.run(HTML)
    assert run["status"] == "delivered"
    envelopes = [f"envelopes/{each['id']}/" for each in project.list("envelopes", run)]
    tabs = ["", "history/", f"history/{run['revision']}/", "checks/", "rules/", "files/a.html"]
    addresses = [
        "/",
        *(at(run) + part for part in ["", "changes/", "progress/", f"files/{name}", *envelopes]),
        *(f"/projects/{project.slug}/{tab}" for tab in tabs),
    ]
    pages = [owner.get(address) for address in addresses]
    assert all("script-src 'self';" in page.headers["Content-Security-Policy"] for page in pages)
    with owner.socket(f"{at(run)}live/") as socket:
        pushed = socket.recv(30)
    for html in [pushed, *(page.text for page in pages)]:
        assert "onerror" in html
        assert not re.search(r'<img (?!src="/static/)|<script>|href="javascript', html)


def test_long_lists_are_paged_without_gaps(owner, project, model):
    model.script(scheduler=[calls("search_files") * 120, calls("reply", text="Seen.")])
    run = project.run()
    newest = owner.get(at(run)).text
    older = re.search(r'hx-get="([^"]+progress/[^"]+)"', newest)[1]
    earlier = owner.get(older, headers={"HX-Request": "true"}).text
    assert "<html" not in earlier and "Show earlier" not in earlier
    assert (earlier + newest).count("</strong> search_files") == 120

    first = Run.objects.get(pk=run["id"])
    same = {"project": first.project, "endpoint": first.endpoint, "status": "cancelled"}
    Run.objects.bulk_create(Run(number=number, **same) for number in range(2, 26))
    pages = [owner.get(f"/projects/{project.slug}/{query}").text for query in ("", "?before=6")]
    assert 'href="/projects/' + project.slug + '/?before=6"' in pages[0]
    assert re.findall(r'id="run-(\d+)"', "".join(pages)) == [str(n) for n in range(25, 0, -1)]
