"""The round trip with a team's own repository, served by `git http-backend`."""

from types import SimpleNamespace

import pytest

from projects.access import TERMINAL
from projects.audit.verify import verify
from projects.git.remote import compare_link
from projects.models import Project, Upstream
from runs.models import Push
from runs.operations.web import set_allowed_hosts
from tests.support.browser import Visitor, add_member
from tests.support.git import GitServer, Repo, address
from tests.support.site import ok, until

TOKEN = "s3cret-token"


@pytest.fixture
def team(site, tmp_path):
    bare = Repo(tmp_path / "team.git", None, "--bare")
    bare("config", "receive.fsckObjects", "true")
    mate = Repo(tmp_path / "mate", bare.folder)

    def lands(files):
        commit = mate.commit(files)
        mate("push", "origin", "HEAD:main")
        return commit

    lands({"readme.txt": "One\n", "inputs/theirs.csv": "1\n"})
    with GitServer(tmp_path, TOKEN) as server:
        set_allowed_hosts(TERMINAL, [server.host])
        url = f"http://{server.host}/team.git"
        yield SimpleNamespace(bare=bare, mate=mate, lands=lands, server=server, url=url)
    set_allowed_hosts(TERMINAL, [])


def follow(project, team):
    given = {"url": team.url, "token": TOKEN}
    return ok(project.api.put(f"{project.path}upstream/", json=given)).json()


def settled(project, run):
    def ask():
        push = ok(project.api.get(f"runs/{run['id']}/push/")).json()
        return push["status"] != "pending" and push

    return until(ask)


def test_round_trip_with_a_teammate(site, api, project, team, deliver, tmp_path):
    assert follow(project, team)["branch"] == "main" and project.read("readme.txt") == b"One\n"
    first = deliver({"a.txt": "a"})
    assert team.bare("rev-parse", settled(project, first)["branch"]) == first["revision"]

    theirs = team.lands({"readme.txt": "Two\n"})
    second = deliver({"b.txt": "b"}, "grep Two readme.txt")
    branch = settled(project, second)["branch"]
    assert team.bare("log", "-1", "--format=%P", f"{branch}~").split() == [
        first["revision"],
        theirs,
    ]
    assert team.bare("diff", "--name-only", f"main...{branch}").split() == ["a.txt", "b.txt"]
    assert team.bare("rev-parse", "main") == theirs
    owner = Visitor(site, api.username)
    assert branch in owner.read(f"/runs/{second['id']}/")

    team.mate("pull", "origin", branch)
    merged = team.lands({"c.txt": "c"})
    ok(api.post(f"{project.path}upstream/pull/"))
    assert ok(api.get(project.path)).json()["head"] == merged

    project.put({"readme.txt": "Ours\n"})
    ours, theirs = project.list("revisions")[0]["commit"], team.lands({"readme.txt": "Theirs\n"})
    stopped = project.code()
    assert stopped["reason_code"] == "upstream_conflict" and stopped["bill"]["calls"] == 0
    page = f"/projects/{project.slug}/upstream/"
    assert "conflict in readme.txt" in stopped["reason"] and stopped["reason"] in owner.read(page)
    owner.submit(page, "reset")
    clone = Repo(tmp_path / "clone", address(site, api, project.slug))
    assert clone("rev-parse", "HEAD") == theirs and "conflict in" not in owner.read(page)
    assert clone.attempt("cat-file", "-e", ours).returncode
    ok(api.post(f"{project.path}revisions/{ours}/restore/"))
    assert project.read("readme.txt") == b"Ours\n"
    owner.submit(page, "reset")  # To a commit that has been the head before.
    assert project.list("revisions")[0]["commit"] == theirs
    for repo in (clone, team.bare):
        repo.assert_sound()
    assert verify(Project.objects.get(slug=project.slug)).intact
    shown = [owner.get(page).text, api.get(f"{project.path}upstream/").text, project.list("events")]
    assert TOKEN not in str([shown, Upstream.objects.values_list(), site.log])


def test_a_push_waits_fails_and_recovers(site, api, new_api, project, team, deliver):
    follow(project, team)
    project.put({"inputs/salaries.csv": "secret"})
    ok(api.delete(f"{project.path}files/inputs/salaries.csv"))
    team.server.intercept = lambda path: (503, {}, b"")
    run = deliver({"a.txt": "a"})
    assert "HTTP 503" in run["upstream_warning"] and "HTTP 503" in settled(project, run)["error"]
    owner, page = Visitor(site, api.username), f"/runs/{run['id']}/"
    assert "without the upstream's latest" in owner.read(page) and "Try again" in owner.read(page)

    team.server.intercept = lambda path: None
    owner.submit(page, "retry_push")
    push = settled(project, run)
    assert (push["status"], push["attachments"]) == ("needs_consent", ["inputs/salaries.csv"])
    assert team.bare("branch", "--list", "agency/*") == "" and "salaries.csv" in owner.read(page)
    add_member(project, (editor := new_api()).username, "editor")
    assert editor.post(f"runs/{run['id']}/push/consent/").status_code == 403
    assert "Push with the attachments" in owner.read(page)
    assert "Push with the attachments" not in Visitor(site, editor.username).read(page)

    hook = team.bare.folder / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    project.act(run, "push/consent")
    assert "pre-receive hook declined" in settled(project, run)["error"]
    hook.unlink()
    project.act(run, "push/retry")
    assert settled(project, run)["status"] == "pushed"
    # What a worker leaves if it dies between pushing and saying so.
    Push.objects.filter(run=run["id"]).update(status="pending")
    assert settled(project, run)["status"] == "pushed"
    assert settled(project, deliver({"b.txt": "b"}))["status"] == "pushed"


def test_the_token_and_the_address_rule(api, project, team, tmp_path):
    def refusal(**given):
        response = api.put(f"{project.path}upstream/", json=given)
        assert response.status_code == 400, response.text
        return response.text

    assert "wants a token" in refusal(url=team.url)
    assert "It has: main" in refusal(url=team.url, token=TOKEN, branch="dev")
    assert "must start with http" in refusal(url=str(team.bare.folder))
    assert api.get(f"{project.path}upstream/").status_code == 404
    follow(project, team)
    ok(api.put(f"{project.path}upstream/", json={"url": team.url, "branch": "main"}))
    assert "wants a token" in refusal(url=team.url.removesuffix(".git"))

    with GitServer(tmp_path) as other:
        assert "not a public address" in refusal(url=f"http://{other.host}/team.git")
        team.server.intercept = lambda path: (302, {"Location": f"http://{other.host}{path}"}, b"")
        assert "not a public address" in refusal(url=team.url)
        assert other.credentials == []
        set_allowed_hosts(TERMINAL, [team.server.host, other.host])
        team.lands({"moved.txt": "m"})
        ok(api.post(f"{project.path}upstream/pull/"))
        assert project.read("moved.txt") and set(other.credentials) == {None}
    ok(api.delete(f"{project.path}upstream/"))
    assert not Upstream.objects.filter(project__slug=project.slug).exists()


def test_compare_links():
    assert compare_link("https://github.com/o/r.git", "v#1", "agency/x") == (
        "https://github.com/o/r/compare/v%231...agency/x?expand=1"
    )
    assert compare_link("https://gitlab.com/g/s/r", "main", "agency/x") == (
        "https://gitlab.com/g/s/r/-/compare/main...agency/x"
    )
    assert compare_link("https://git.example.com/r.git", "main", "agency/x") == ""
