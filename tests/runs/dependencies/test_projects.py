"""Projects with real packages, from their import to `verified`."""

import json
import signal

from projects.models import CommandEnvironment, Event
from tests.support.browser import Visitor, add_member, words
from tests.support.index import Index, zipped
from tests.support.replies import ADD, CHECK_ADD, calls, delivers, gives_up, passes, writes
from tests.support.site import Project, Site, environment, ok, until

SERVICE = """\
import os
import flask, pg8000.native

app = flask.Flask(__name__)
database = pg8000.native.Connection(os.environ["USER"], port=int(os.environ["PGPORT"]))
database.run("CREATE TABLE notes (text text)")
"""
COUNT = """
@app.get("/count")
def count():
    return {"notes": database.run("SELECT count(*) FROM notes")[0][0]}
"""
TEST_SERVICE = """\
from notes import app, database

def test_unknown_address():
    assert app.test_client().get("/nowhere").status_code == 404
"""
TEST_COUNT = """
def test_count():
    database.run("INSERT INTO notes VALUES ('a'), ('b')")
    assert app.test_client().get("/count").json == {"notes": 2}
"""


def imported(project, files):
    """The check that is proposed for these files, once it has been tried."""
    ok(project.api.post(f"{project.path}archive/", content=zipped(files)))
    return tried(project)


def tried(project):
    def settled():
        proposal = ok(project.api.get(f"{project.path}checks/proposed/")).json()
        return proposal["status"] != "trying" and proposal

    return until(settled, 120)


def configure(project, **fields):
    return ok(project.api.patch(f"{project.path}environment/", json=fields)).json()


def test_a_flask_service_whose_tests_need_postgres(site, project, deliver):
    setup = "initdb --no-sync --no-locale -D /tmp/db\npg_ctl -D /tmp/db -o -F start\ncreatedb"
    configure(project, variables={"PGPORT": "5544"}, setup=setup)
    files = {
        "pyproject.toml": '[project]\nname = "notes"\ndependencies = ["flask", "pg8000"]',
        "src/notes/__init__.py": SERVICE,
        "tests/test_notes.py": TEST_SERVICE,
    }
    proposal = imported(project, files)
    assert (proposal["command"], proposal["status"]) == ("pytest -q", "passed"), proposal["output"]
    owner, home = Visitor(site, project.api.username), f"/projects/{project.slug}/"
    assert "Keep as a standing check" in owner.read(home)
    card = owner.get(f"{home}checks/proposed/", headers={"HX-Request": "true"}).text
    assert card.strip().startswith("<section") and "1 passed" in card
    assert owner.post(f"{home}checks/proposed/", "accept", proposed="make").status_code == 409
    owner.submit(f"{home}checks/proposed/", "accept", proposed="pytest -q")
    assert [check["command"] for check in project.list("checks")] == ["pytest -q"]
    assert "Keep as a standing check" not in owner.read(home)

    feature = {
        "src/notes/__init__.py": SERVICE + COUNT,
        "tests/test_notes.py": TEST_SERVICE + TEST_COUNT,
    }
    assert deliver(feature, "pytest -q")["assurance"] == "verified"


def test_a_node_package_to_which_a_role_adds_a_dependency(project, model):
    manifest = {"scripts": {"test": "node test.js"}}
    proposal = imported(project, {"package.json": json.dumps(manifest), "index.js": ""})
    assert (proposal["command"], proposal["status"]) == ("npm test", "failed")
    assert "Cannot find module" in proposal["output"]
    ok(project.api.delete(f"{project.path}checks/proposed/"))
    ok(project.api.post(f"{project.path}archive/", content=zipped({"a.txt": "a"})))
    assert project.api.post(f"{project.path}checks/proposed/accept/").status_code == 404

    # The standing check runs with the earlier test script, and still gets the new package.
    project.add("checks", command="node index.js")
    manifest = {"scripts": {"test": "node ./test.js"}, "dependencies": {"ms": "^2.1.3"}}
    declared = {"package.json": json.dumps(manifest)}
    files = {
        "index.js": "const ms = require('ms')\nexports.seconds = (text) => ms(text) / 1000",
        "test.js": "require('assert').strictEqual(require('.').seconds('2m'), 120)",
    }
    attempt = writes(declared) + calls("run", command="node -p \"require('ms')('1s')\"")
    model.script(coder=[attempt, delivers(files)], tester=[passes("node test.js")])
    run = project.code()
    assert model.asked("coder")[-1].results[1] == "exit 0\n1000"
    assert run["assurance"] == "verified", run


def test_variables_and_setup(site, project, model, new_api, deliver):
    secret, page = "it's a $ecret\nkey", f"/projects/{project.slug}/environment/"
    owner = Visitor(site, project.api.username)
    owner.submit(page, "set", name="KEY", value=secret)
    refused = owner.post(page, "set", name="1 x", value="typed")
    assert refused.status_code == 400 and "typed" in words(refused.text)
    stored = configure(project, variables={"GONE": None}, setup="echo noise\r\nexport N=${#KEY}")
    assert stored["variables"] == ["KEY"]
    for bad in ({"PATH": "/"}, {"A": 1}, {"A": "\0"}, ["A"]):
        response = project.api.patch(f"{project.path}environment/", json={"variables": bad})
        assert response.status_code == 400
    editor = new_api()
    add_member(project, editor.username, "editor")
    assert editor.patch(f"{project.path}environment/", json={"setup": ""}).status_code == 403
    assert "KEY" in (seen := Visitor(site, editor.username).read(page)) and "ecret" not in seen

    def result(command):
        model.script(coder=[calls("run", command=command), gives_up()])
        project.code()
        return model.asked("coder")[-1].results[0]

    assert result('false; echo "$KEY" $N') == f"exit 0\n[$KEY] {len(secret)}"
    rows = [*CommandEnvironment.objects.values(), *Event.objects.values("data")]
    assert "ecret\\n" not in str(rows)

    def reused():
        run = deliver({"note.txt": str(next(notes))}, checks=[{"command": "true"}])
        return any(row["reused"] for row in project.list("evidence", run))

    notes = iter([1, 2, 1, 2])
    assert [reused(), reused(), reused()] == [False, False, True]
    configure(project, variables={"KEY": "another"})
    assert not reused()

    for setup, code in [("echo why; false; true", 1), ("echo why; exit 0", 0)]:
        configure(project, setup=setup)
        assert result("echo ran") == (
            f"stopped\n[The project's setup command failed (exit {code}), "
            "so the command did not run.]\nwhy"
        )
    assert "setup.failed" in [event["kind"] for event in project.list("events")]


def test_a_trial_survives_a_crash_and_an_outage_excuses_nothing(tmp_path, model, empty_site):
    with Index() as index:
        index.wheel("alpha")
        settings = {"AGENCY_PYTHON_INDEX": f"{index.url}/simple", "AGENCY_WORKER_TIMEOUT": "2"}
        env = environment(empty_site(tmp_path / "home"), **model.environment, **settings)
        with Site(env) as first:
            project = Project(first.client(empty_site.token))
            index.status = 503  # The installer keeps trying, so the kill finds it at work.
            files = {"requirements.txt": "alpha", "test_a.py": "import alpha\ndef test(): pass"}
            ok(project.api.post(f"{project.path}archive/", content=zipped(files)))
            until(lambda: index.asked)
            first.stop(signal.SIGKILL)
        index.status = None
        with Site(env) as second:
            project.api = second.client(empty_site.token)
            assert tried(project)["status"] == "passed"
            project.add("checks/proposed/accept")

            index.status = 403
            project.put({"requirements.txt": "alpha==1"})
            model.script(coder=[delivers({"app.py": ADD})], tester=lambda _: passes(CHECK_ADD))
            run = project.code()
            assert run["reason_code"] == "sandbox_error" and "403" in run["reason"]
            assert "dependencies.failed" in [event["kind"] for event in project.list("events", run)]

            index.status = 404  # The same answer as for a package that never existed.
            model.script(coder=[delivers({"app.py": ADD})])
            run = project.code()
            assert run["reason_code"] == "sandbox_error", run
            assert "cannot be judged" in run["reason"] and "alpha" in run["reason"]

            # Nor is the check excused for a role that drops the package, as it had passed with it.
            model.script(coder=[delivers({"requirements.txt": "# None"}), gives_up()])
            project.code()
            assert "breaks earlier work" in model.asked("coder")[-1].section("Findings to resolve")
