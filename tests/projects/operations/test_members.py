"""Levels, invitations and the end of a project."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.apps import apps
from django.utils import timezone

from projects import models
from runs.models import Run, Schedule
from runs.operations.schedules import start_due_runs
from tests.support.accounts import PASSWORD, assert_shut, stranger
from tests.support.browser import Visitor
from tests.support.replies import calls
from tests.support.site import Project, ok, until


def test_levels_change_and_an_owner_stays(site, api, new_api):
    project = Project(api, "Levels")
    other, owner = new_api(), Visitor(site, api.username)
    page, members = f"/projects/{project.slug}/members/", f"{project.path}members/"
    [me] = project.list("members")
    assert api.delete(f"{members}{me['id']}/").status_code == 409
    assert api.patch(f"{members}{me['id']}/", json={"level": "editor"}).status_code == 409
    for name in ("nobody", "a\0b", api.username):
        assert owner.post(page, "add", username=name, level="editor").status_code in (400, 409)
    assert owner.post(page, "add", username=other.username, level="king").status_code == 400

    owner.submit(page, "add", username=other.username, level="viewer")
    them = project.list("members")[1]
    assert other.patch(f"{members}{them['id']}/", json={"level": "owner"}).status_code == 403
    assert other.delete(f"{members}{me['id']}/").status_code == 403
    guest = Visitor(site, other.username)
    with guest.socket(f"/projects/{project.slug}/live/") as socket:
        assert guest.submit(page, "remove", id=them["id"]) == "/"
        assert_shut(socket)
    assert other.get(project.path).status_code == 404

    them = project.add("members", username=other.username, level="owner")
    with ThreadPoolExecutor() as pool:
        leaving = [(api, me), (other, them)]
        answers = pool.map(lambda two: two[0].delete(f"{members}{two[1]['id']}/"), leaving)
    assert sorted(answer.status_code for answer in answers) == [204, 409]


def test_an_invitation_works_once_and_only_while_it_should(site, api, new_api, project):
    def invite(client=api):
        link = ok(client.post(f"{project.path}invitations/", json={"level": "editor"})).json()
        return link["id"], link["url"].removeprefix(site.url)

    page = f"/projects/{project.slug}/members/"
    owner, new = Visitor(site, api.username), stranger(site)
    [link] = re.findall(r"/join/[\w-]+/", owner.post(page, "invite", level="viewer").text)
    assert link not in owner.get(page).text + str(project.list("events"))
    assert link.split("/")[2] not in str(list(models.Link.objects.values()))
    assert "Your level will be viewer" in new.read(link)
    assert new.post(link, "accept").status_code == 403
    assert new.post(link, "reset", password=PASSWORD).status_code == 409
    assert owner.post(link, "accept").status_code == 409
    taken = new.post(link, "sign_up", username=api.username.upper(), password=PASSWORD)
    weak = new.post(link, "sign_up", username="invited", password="short")
    assert (taken.status_code, weak.status_code) == (409, 400) and "invited" in weak.text
    assert project.slug in new.submit(link, "sign_up", username="invited", password=PASSWORD)
    assert project.list("members")[1]["level"] == "viewer"
    assert new.get(link).status_code == 404

    _, link = invite()
    with ThreadPoolExecutor() as pool:
        both = [new_api(), new_api()]
        answers = list(pool.map(lambda one: one.post("me/join/", json={"link": link}), both))
    assert sorted(answer.status_code for answer in answers) == [201, 404]

    second = new_api()
    member = project.add("members", username=second.username, level="owner")
    revoked, expired, lapsed, good = invite(), invite(), invite(second), invite()
    ok(api.delete(f"{project.path}invitations/{revoked[0]}/"))
    models.Link.objects.filter(pk=expired[0]).update(expires_at=timezone.now())
    owner.submit(page, "change", id=member["id"], level="editor")
    assert {new.get(link).status_code for _, link in (revoked, expired, lapsed)} == {404}
    assert [link["id"] for link in project.list("invitations")] == [good[0]]
    assert second.get(f"{project.path}invitations/").status_code == 403
    assert "an invitation as editor" in owner.read(f"/projects/{project.slug}/audit/")


def test_a_slug_tells_little(api, new_api):
    hidden = ok(api.post("projects/", json={"name": "Merger", "secret_slug": True})).json()
    assert Project(new_api(), "Merger").slug == "merger"
    for slug in hidden["slug"], Project(api, "Merger").slug:
        assert re.fullmatch(r"merger-\w{6}", slug)


def test_a_project_is_archived_and_then_deleted(site, api, project, model, deliver):
    def rows():
        found = [*apps.get_app_config("projects").get_models()]
        found += apps.get_app_config("runs").get_models()
        return {kind.__name__: kind.objects.count() for kind in found}

    kept, owner = Project(api, "Kept"), Visitor(site, api.username)
    kept.put({"a.txt": "a"})
    page = f"/projects/{project.slug}/settings/retire/"
    deliver({"notes.txt": "Hello."}, "true")
    project.add("schedules", request="Again.", cron="0 8 1 1 *", time_zone="UTC")
    owner.submit(page, "archive")
    schedules = Schedule.objects.filter(project__slug=project.slug)
    schedules.update(next_due=timezone.now() - timedelta(days=1))
    start_due_runs()
    assert [row["slug"] for row in ok(api.get("projects/")).json()["results"]] == [kept.slug]
    [listed] = ok(api.get("projects/?archived=true")).json()["results"]
    assert listed["archived"] and project.read("notes.txt") == b"Hello."
    assert "Send request" not in owner.read(f"/projects/{project.slug}/")
    git = f"{site.url}/git/{project.slug}.git/info/refs?service=git-"
    assert api.get(f"{git}upload-pack").status_code == 200
    for refused in (
        api.post(f"{project.path}runs/", json={"request": "More."}),
        api.put(f"{project.path}files/b.txt", content="b"),
        api.get(f"{git}receive-pack"),
    ):
        assert refused.status_code == 409 and "archived" in refused.text
    ok(api.put(f"{project.path}archived/", json={"archived": False}))
    assert schedules.get().next_due > timezone.now() and len(project.list("runs")) == 1

    token = ok(api.post("me/tokens/", json={"name": "held", "project": project.slug})).json()
    project.add("invitations", level="viewer")
    model.script(coder=[calls("run", command="sleep 60")])
    run = project.start(intent="write_code")
    project.start("Queued.")
    until(lambda: any(row["kind"] == "model.replied" for row in project.list("events", run)))
    assert owner.post(page, "archive").status_code == 409
    assert owner.post(page, "delete", name="Kept").status_code == 400
    before, job = rows(), Run.objects.get(pk=run["id"]).job_id
    with owner.socket(f"/projects/{project.slug}/live/") as socket:
        assert owner.submit(page, "delete", name=listed["name"]) == "/"
        assert_shut(socket)
    jobs = apps.get_model("procrastinate", "ProcrastinateJob").objects
    until(lambda: not jobs.filter(pk=job).exists(), 20, "the worker to let go")
    fewer = {name for name, count in rows().items() if count < before[name]}
    assert fewer >= {"Project", "Event", "GitObject", "Run", "Entry", "Evidence", "Link", "Token"}
    with site.client(token["secret"]) as held:
        assert held.get("me/").status_code == 401
    deleted = models.SiteEvent.objects.get(kind="project.deleted", data__slug=project.slug)
    assert deleted.actor == api.username and kept.read("a.txt") == b"a"
    project.path = kept.path  # For the fixture, which lists its runs.
