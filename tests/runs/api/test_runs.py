"""Runs, from the request to the record that they leave."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from runs.models import Run
from runs.protocol.endings import Reason
from runs.protocol.proof import Proof
from tests.support.replies import ADD, CHECK_ADD, calls, delivers, gives_up, passes, plans, writes
from tests.support.site import Project, ok

SCREENSHOT = r"printf '\211PNG\r\n\032\npixels' > '/evidence/首页 #1.png'"


def test_a_delivered_run_shows_its_whole_record(api, project, model):
    model.script(
        scheduler=[plans("Add.")],
        coder=[calls("delete_file", path="old.txt") + delivers({"app.py": ADD, "a.txt": "2\n"})],
        tester=[passes(CHECK_ADD)],
    )
    project.put({"a.txt": "1\n", "old.txt": "old\n"})
    request = "  Add two numbers.\r\n\t<b>请</b> \n"
    checks = [SCREENSHOT, {"command": "cat a.txt", "expect": "2"}]
    run = project.run(request, checks=checks, metadata={"ticket": ""}, payload={"n": 1})

    assert (run["status"], run["assurance"], run["not_proven"]) == ("delivered", "verified", [])
    assert (run["request"], run["metadata"], run["payload"]) == (request, {"ticket": ""}, {"n": 1})
    assert run["checks"] == [{"command": SCREENSHOT, "expect": None}, checks[1]]
    absent = ("waiting_for", "question", "reason_code", "reason", "adopted_by", "intent")
    assert [run[name] for name in absent] == [None] * len(absent)
    assert run["revision"] == ok(api.get(project.path)).json()["head"]
    assert run["bill"]["calls"] == 3
    assert run["bill"]["tokens"] == sum(role["tokens"] for role in run["bill"]["by_role"].values())
    assert run["proof"]["functions"][0]["name"] == "add"
    assert [(task["id"], task["reviews"]) for task in run["tasks"]] == [(1, None), (2, 1)]
    changed = {"a.txt": "changed", "app.py": "added", "old.txt": "deleted"}
    assert {file["path"]: file["status"] for file in run["files"]} == changed
    assert project.list("diff", run)[0]["lines"] == ["@@ -1 +1 @@", "-1", "+2"]
    assert project.list("runs") == [{k: v for k, v in run.items() if k not in ("files", "payload")}]

    envelopes = project.list("envelopes", run)
    assert [(each["task_id"], each["from"], each["to"], each["intent"]) for each in envelopes] == [
        (0, "user", "scheduler", "plan"),
        (1, "scheduler", "coder", "write_code"),
        (2, "coder", "tester", "test_code"),
    ]
    coder = ok(api.get(f"runs/{run['id']}/envelopes/{envelopes[1]['id']}/")).json()
    assert (coder["payload"]["request"], coder["handoff_summary"]) == (
        request,
        "Conclusions: Done.",
    )
    assert [entry["step"]["kind"] for entry in coder["journal"]][:3] == [
        "prompt",
        "reply",
        "result",
    ]

    (shots,) = [
        each["screenshots"] for each in project.list("evidence", run) if each["screenshots"]
    ]
    shot = ok(api.get(shots["首页 #1.png"]))
    assert shot.content.endswith(b"pixels") and shot.headers["Content-Type"] == "image/png"

    *_, before, last = project.list("events", run)
    assert last["text"] == "ended the run: delivered (verified)"
    later = ok(api.get(f"runs/{run['id']}/events/", params={"after": before["number"]})).json()
    assert later == {"results": [last], "next": None}

    memory = f"{project.path}memories/{project.list('memories')[0]['id']}/"
    assert ok(api.patch(memory, json={"text": "Reworded."})).json()["text"] == "Reworded."
    assert [api.delete(memory).status_code, api.get(memory).status_code] == [204, 404]


def test_a_bad_request_names_its_field_and_starts_nothing(api, project):
    for fields, name in [
        ({"check": ["pytest"]}, "check"),
        ({"checks": "pytest"}, "checks"),
        ({"checks": None}, "checks"),
        ({"checks": ["true", 5]}, "checks.1"),
        ({"checks": [{"command": "true", "expects": "x"}]}, "checks.0.expects"),
        ({"checks": [{"expect": "x"}]}, "checks.0.command"),
        ({"metadata": []}, "metadata"),
        ({"unattended": "perhaps"}, "unattended"),
        ({"continues": "last"}, "continues"),
    ]:
        response = api.post(f"{project.path}runs/", json={"request": "Do it.", **fields})
        assert (response.status_code, list(response.json()["error"]["fields"])) == (400, [name])
    for fields, cause in [
        ({"request": " "}, "empty"),
        ({"request": "x" * 100_001}, "limit"),
        ({"checks": [" "]}, "empty"),
        ({"intent": "dance"}, "write_code"),
        ({"metadata": {"a": float("nan")}}, "metadata"),
        ({"payload": {"a": "\0"}}, "payload"),
        ({"payload": {"\ud800": 1}}, "payload"),
        ({"continues": "00000000-0000-0000-0000-000000000000"}, "continues"),
    ]:
        response = api.post(f"{project.path}runs/", content=json.dumps({"request": "x", **fields}))
        assert response.status_code == 400 and cause in response.text, fields
    assert project.list("runs") == []


def test_a_run_is_approved_answered_cancelled_and_adopted(api, new_api, project, model):
    ok(api.patch(project.path, json={"approve_plan": True}))
    ask = calls("ask_user", question="Which name?")
    model.script(scheduler=[plans()], coder=[writes({"app.py": ADD}) + ask, ask])
    run = project.run()
    assert (run["waiting_for"], run["proof"], run["assurance"]) == ("plan", None, None)

    queued = project.start("Next.")
    assert (queued["status"], queued["files"], queued["bill"]["calls"]) == ("queued", [], 0)
    assert project.list("diff", queued) == project.list("files", queued) == []
    assert api.get(f"runs/{queued['id']}/files/app.py").status_code == 404
    assert api.post(f"runs/{queued['id']}/approve/").status_code == 409
    assert project.act(queued, "cancel")["status"] == "cancelled"

    assert api.post(f"runs/{run['id']}/approve/", json={"text": "But…"}).status_code == 400
    run = project.wait(project.act(run, "approve"))
    assert (run["waiting_for"], run["question"]) == ("answer", "Which name?")
    said = project.act(run, "messages", text=" app.py\n")
    assert (said["text"], said["question"]) == (" app.py\n", "Which name?")
    assert project.list("messages", run) == [said]
    assert project.act(project.wait(run), "cancel")["status"] == "cancelled"

    assert ok(api.get(f"runs/{run['id']}/files/app.py")).text == ADD
    assert project.read("app.py") is None
    stranger = Project(new_api())
    taken = stranger.api.post(f"{stranger.path}runs/", json={"continues": run["id"]})
    assert taken.status_code == 400
    adopted = project.act(run, "adopt")
    assert (adopted["adopted_by"], adopted["assurance"]) == (api.username, None)
    assert project.read("app.py") == ADD.encode()


def test_a_failed_run_is_continued_without_repeating_the_request(project, model):
    model.script(scheduler=[gives_up("No."), calls("reply", text="Yes.")])
    failed = project.run("Can you?")
    assert (failed["reason_code"], failed["reply"], failed["revision"]) == ("gave_up", None, None)
    run = project.wait(project.add("runs", continues=failed["id"]))
    assert (run["request"], run["continues"], run["reply"]) == ("Can you?", failed["id"], "Yes.")
    assert [each["number"] for each in project.list("runs")] == [2, 1]


def test_schedules_are_added_and_removed(api, project):
    fields = {"request": "Report.", "cron": "0 8 1 1 *", "time_zone": "Asia/Tokyo"}
    assert "five" in api.post(f"{project.path}schedules/", json={**fields, "cron": "daily"}).text
    schedule = project.add("schedules", **fields)
    assert schedule["next_due"].endswith("-12-31T23:00:00Z") and schedule["author"] == api.username
    assert project.list("schedules") == [schedule]
    ok(api.delete(f"{project.path}schedules/{schedule['id']}/"))
    assert project.list("schedules") == []


def test_the_sample_is_labelled_as_recorded(api):
    slug = ok(api.post("sample/")).json()["slug"]
    runs = ok(api.get(f"projects/{slug}/runs/")).json()["results"]
    for run in runs:
        ok(api.post(f"runs/{run['id']}/cancel/"))
    assert [run["recorded"] for run in runs] == [True, True]


def test_a_longer_page_takes_no_more_queries(api, project, model):
    model.script(
        scheduler=[calls("reply", text="Hello."), plans()],
        coder=[delivers({"app.py": ADD})],
        tester=[passes(CHECK_ADD)],
    )
    Project(api)
    project.put({"a/b.txt": "x"})
    project.run("Hi.")
    for name in "ab":
        project.add("rules", text=name)
        project.add("checks", command=f"echo {name}")
        project.add("schedules", request=name, cron="0 8 1 1 *", time_zone="UTC")
    run = project.run()
    client = Client(headers={"Host": "localhost", "Authorization": api.headers["Authorization"]})

    def queries(path, limit):
        with CaptureQueriesContext(connection) as made:
            page = client.get(f"/api/v1/{path}/", {"limit": limit}).json()
        assert len(page["results"]) >= min(limit, 2), path
        return len(made)

    lists = ("runs", "files", "revisions", "checks", "rules", "memories", "events", "schedules")
    for path in [
        "projects",
        *(project.path + name for name in lists),
        *(f"runs/{run['id']}/{name}" for name in ("envelopes", "events", "evidence", "files")),
    ]:
        assert 0 < queries(path, 1) == queries(path, 100), path


def test_the_reference_explains_every_value_that_a_program_must_handle():
    text = (Path(__file__).parents[3] / "docs/api.md").read_text()
    item = SimpleNamespace(status="unread", warning="cycle_warning")
    warnings = Proof.model_construct(**dict.fromkeys(Proof.model_fields, (item,))).warnings
    values = {*Run.Status.values, *Run.WaitingFor.values, *Reason, *warnings}
    assert values - set(re.findall(r"^\| `(\w+)` \|", text, re.MULTILINE)) == set()
