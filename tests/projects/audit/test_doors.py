"""Reading the trails on the pages and in the API."""

import csv
import io
import json
import re
from html import unescape

from projects.access import TERMINAL
from projects.audit.chain import verify_export
from projects.events import record
from projects.models import Project, Site, User
from projects.operations.accounts import issue_token
from tests.support.browser import Visitor, add_member, words
from tests.support.replies import ADD, CHECK_ADD
from tests.support.site import ok


def link(html, label):
    return unescape(re.search(rf'href="([^"]*)"[^>]*>{label}<', html)[1])


def test_filters_exports_and_the_way_from_a_file(site, new_api, project, deliver):
    project.put({"app.py": "", "other.txt": "x"})
    run = deliver({"app.py": ADD}, CHECK_ADD, request="Add two numbers.")
    row, api = Project.objects.get(slug=project.slug), project.api
    with site.client(issue_token("gate", name="=nightly")) as namesake:
        add_member(project, "gate", "editor")
        ok(namesake.post(f"{project.path}rules/", json={"text": "Be brief, 谢谢."}))

    def found(**filters):
        return ok(api.get(f"{project.path}events/", params=filters)).json()["results"]

    [rule] = found(person="gate")
    assert (rule["actor_type"], rule["token"], rule["door"]) == ("token", "=nightly", "api")
    assert {event["actor_type"] for event in found(role="gate")} == {"system"}
    assert {event["actor_type"] for event in found(role="coder")} == {"role"}
    assert not found(person="coder") and not found(run="2")
    assert found(run="1") == found(run=run["id"]) == project.list("events", run)
    by_author = found(person=api.username, run="1")
    assert [event["kind"] for event in by_author] == ["run.requested", "revision.created"]
    assert found(kind="rule") == found(kind="rule.saved") == [rule]
    assert found(since=rule["created_at"], until=rule["created_at"][:10]) == [rule]
    assert not found(until="2020-01-01")
    bad = [("", "since", "soon"), ("", "run", "x"), ("", "kind", "\0"), ("verify/", "hash", "12")]
    for part, name, value in [*bad, ("export/", "format", "xml"), ("export/", "until", "0")]:
        refused = api.get(f"{project.path}events/{part}", params={name: value})
        assert refused.status_code == 400 and name in refused.json()["error"]["message"]

    whole = ok(api.get(f"{project.path}events/export/"))
    assert whole.headers["Transfer-Encoding"] == "chunked"
    assert verify_export(io.BytesIO(whole.content), rule["hash"]).noted_at == rule["number"]

    owner, address = Visitor(site, api.username), f"/projects/{project.slug}/"
    page = owner.get(f"{address}audit/?person=gate&verify=1&hash={rule['hash']}").text
    assert "@gate keeps the rule" in words(page) and "has the noted hash" in page
    assert page.count('<details id="event-') == 1
    sheet = owner.get(f"{address}audit/{link(page, 'Export CSV')}").content.decode("utf-8-sig")
    [cells] = csv.DictReader(io.StringIO(sheet))
    assert (cells["token"], cells["text"]) == ("'=nightly", "keeps the rule: Be brief, 谢谢.")
    refused = owner.get(f"{address}audit/?run=first&person=ada")
    assert refused.status_code == 400 and 'value="ada"' in refused.text

    file = owner.get(f"{address}files/app.py").text.partition('id="origins"')[2]
    assert re.search(rf"Add two numbers\. {api.username} .* Add app\.py", words(file))
    assert "other.txt" not in file
    assert CHECK_ADD in owner.read(link(file, "Evidence").partition("#")[0])
    assert "coder" in owner.read(link(file, "Model calls"))
    trail = owner.read(link(file, "Audit"))
    assert "asked: Add two numbers." in trail and "coder called write_file app.py" in trail

    for count in range(101):
        record(row, TERMINAL, "rule.saved", text=f"<b>{count}</b>")
    page = owner.get(f"{address}audit/?person=terminal").text
    older = owner.get(link(page, "Older")).text
    assert older.count('<details id="event-') == 1 and "&lt;b&gt;0&lt;" in older

    outsider = new_api(admin=True)
    assert Visitor(site, outsider.username).get(f"{address}audit/?export=csv").status_code == 404
    for part in ("export/", "verify/"):
        assert outsider.get(f"{project.path}events/{part}").status_code == 404


def test_sign_ins_are_on_the_sites_trail_which_only_administrators_read(site, api, new_api):
    admin, user = new_api(admin=True), User.objects.get(username=api.username)
    user.set_password("a long enough password")
    user.save()
    visitor, before = Visitor(site), Site.objects.get().last_event
    visitor.cookies["csrftoken"] = "t" * 32
    visitor.post("/sign-in/", "", username="my secret", password="x")
    visitor.post("/sign-in/", "", username=user.username, password="wrong")
    visitor.submit("/sign-in/", "", username=user.username, password="a long enough password")

    events = ok(admin.get("site/events/", params={"after": before})).json()["results"]
    assert [(event["actor"], event["actor_type"], event["text"]) for event in events] == [
        ("stranger", "stranger", "failed to sign in as an unknown user, from 127.0.0.1"),
        ("stranger", "stranger", f"failed to sign in as {user.username}, from 127.0.0.1"),
        (user.username, "person", "signed in from 127.0.0.1"),
    ]
    assert ok(admin.get("site/events/verify/")).json()["hash"] == events[-1]["hash"]
    lines = ok(admin.get("site/events/export/", params={"person": user.username})).text
    assert json.loads(lines)["kind"] == "user.signed_in"
    assert f"@{user.username} signed in" in Visitor(site, admin.username).read("/audit/")

    assert Visitor(site, user.username).get("/audit/?export=csv").status_code == 403
    for part in ("", "export/", "verify/"):
        assert api.get(f"site/events/{part}").status_code == 403
