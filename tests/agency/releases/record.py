"""Fills a new site with some of everything, and keeps its backup and what its API answered.

Run it once for each release, and never change what it wrote:

    python -m tests.agency.releases.record
"""

import json
import tempfile
from importlib.metadata import version
from pathlib import Path

import psycopg

from agency.postgres.cluster import Cluster
from tests.support.git import GitServer, Repo
from tests.support.model import ScriptedModel
from tests.support.replies import (
    ADD,
    BROKEN_ADD,
    TEST_ADD,
    calls,
    delivers,
    gives_up,
    passes,
    plans,
    writes,
)
from tests.support.site import Project, Site, environment, ok, until
from tests.support.web import ARTICLES, LocalWeb

FOLDER = Path(__file__).parent
KEY = "the-secret-key-of-the-recorded-releases-and-of-nothing-else"
VARIABLE = "a value that was sealed"
_OF_PROJECT = """
    files revisions checks rules memories members sources roles events runs
    webhooks environment upstream usage checks/proposed"""
_OF_RUN = "envelopes evidence events messages calls files diff"


def fill(site, api, model, web, git):
    allowed = {"allowed_hosts": [*web.allowed, git.host]}
    search = {"search_provider": "searxng", "search_url": web.url(), "search_key": "search-key"}
    ok(api.patch("site/web/", json=allowed | search))
    archived = Project(api, "Old")  # Its schedule rests, however late the dump is opened.
    archived.add("schedules", request="Again.", cron="0 8 * * MON", time_zone="Europe/Berlin")
    ok(api.put(f"{archived.path}archived/", json={"archived": True}))
    project = Project(api, "Shop 商店")
    site.command("token", "guest")
    project.add("members", username="guest", level="viewer")
    project.add("invitations", level="editor")
    project.add("webhooks", url=web.url("/hook"), events=["run.waiting"])
    project.add("rules", text="Use British spelling.")
    role = {"name": "poet", "capabilities": ["draft_poem"], "tools": ["write_file", "deliver"]}
    project.add("roles", **role, prompt="You are the poet.")
    ok(api.patch(f"{project.path}environment/", json={"variables": {"SEALED": VARIABLE}}))
    upstream = {"url": f"http://{git.host}/team.git", "token": git.token}
    ok(api.put(f"{project.path}upstream/", json=upstream))
    until(lambda: api.get(f"{project.path}checks/proposed/").json()["status"] != "trying")
    project.put({"logo.bin": bytes(range(256)), "naïve name.txt": "Line\r\n"})

    model.script(
        scheduler=[plans("Add numbers.")],
        coder=[delivers({"app.py": BROKEN_ADD}), delivers({"app.py": ADD})],
        tester=[writes({"test_app.py": TEST_ADD}) + passes("pytest -qx")] * 2,
    )
    start = {"json": {"request": "Add two numbers."}, "headers": {"Idempotency-Key": "once"}}
    coded = project.wait(ok(api.post(f"{project.path}runs/", **start)).json())
    until(lambda: api.get(f"runs/{coded['id']}/push/").json()["status"] == "pushed")

    ok(api.patch(project.path, json={"web_access": True}))
    page = web.url("/articles/harbour")
    fact = {"claim": "It is open.", "source": page, "quote": ARTICLES["/articles/harbour"][2]}
    digest = delivers({"news.md": "The harbour is open."}, facts=[fact])
    model.script(researcher=[calls("fetch_webpage", url=page) + digest], reviewer=[passes()])
    researched = project.run("What is new?", intent="search_sources")
    until(lambda: api.get(f"runs/{researched['id']}/push/").json()["status"] == "pushed")

    model.script(coder=[calls("write_file", path="draft.txt", content="Half") + gives_up()])
    failed = project.code("Do the impossible.")
    model.script(coder=[calls("ask_user", question=text) for text in ("Which colour?", "Sure?")])
    asking = project.code("Paint it.")
    project.act(asking, "messages", text="Green.")
    runs = [coded, researched, failed, project.wait(asking)]
    assert [run["status"] for run in runs] == ["delivered", "delivered", "failed", "waiting"]
    hook = project.list("webhooks")[0]["id"]
    until(lambda: all(d["attempts"] for d in project.list(f"webhooks/{hook}/deliveries")))
    ok(api.patch(f"{project.path}webhooks/{hook}/", json={"active": False}))
    return project, runs


def addresses(project, runs):
    yield from ("me/", "projects/", "projects/old/", "site/users/", "site/web/", project.path)
    yield from (f"{project.path}{name}/" for name in _OF_PROJECT.split())
    for run in runs:
        yield f"runs/{run['id']}/"
        yield from (f"runs/{run['id']}/{name}/" for name in _OF_RUN.split())
        for envelope in project.list("envelopes", run):
            yield f"runs/{run['id']}/envelopes/{envelope['id']}/"


def answer(site, api, address):
    found = json.loads(ok(api.get(address)).text.replace(site.url, ""))
    for event in found["results"] if address.endswith("events/") else ():
        del event["text"]  # It is not stored, and its wording may change.
    return found


def row_counts(url):
    own = "SELECT tablename FROM pg_tables WHERE tablename ~ '^(projects|runs)_'"
    with psycopg.connect(url) as database:
        return {
            table: database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
            for (table,) in database.execute(own).fetchall()
        }


def main(folder):
    target, model = FOLDER / f"{version('agency')}.dump", ScriptedModel()
    Repo(folder / "team.git", None, "--bare")
    mate = Repo(folder / "mate", folder / "team.git")
    old_test = "import app\n\n\ndef test_old():\n    assert app.add(0, 0) == 0\n"
    mate.commit({"app.py": "def add(a, b):\n    return 0\n", "test_old.py": old_test})
    mate("push", "origin", "HEAD:main")
    env = environment(folder / "home", AGENCY_SECRET_KEY=KEY, **model.environment)
    with Site(env) as site, LocalWeb() as web, GitServer(folder, "git-token") as git:
        token = site.command("token", "owner", "--admin").stdout.strip()
        with site.client(token) as api:
            project, runs = fill(site, api, model, web, git)
            answers = {address: answer(site, api, address) for address in addresses(project, runs)}
        rows = row_counts(Cluster(folder / "home/postgres").url())
        assert site.command("backup", target).returncode == 0
    model.close()
    target.chmod(0o644)
    kept = {"token": token, "slug": project.slug, "rows": rows, "answers": answers}
    target.with_suffix(".json").write_text(json.dumps(kept, ensure_ascii=False, sort_keys=True))
    print("Empty tables:", ", ".join(table for table, count in rows.items() if not count))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
