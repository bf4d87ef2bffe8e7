"""A project's tabs, over plain HTTP."""

import pytest

from projects.models import Check, Memory, Rule
from runs.models import Schedule
from tests.support.browser import Visitor
from tests.support.replies import calls


@pytest.fixture
def owner(site, api):
    return Visitor(site, api.username)


@pytest.fixture
def at(project):
    return lambda tab: f"/projects/{project.slug}/{tab}"


def test_checks(owner, project, at):
    owner.submit(at("checks/"), "save", command="cd .\r\ntrue", expect="ok", seconds="20")
    check = Check.objects.get(project__slug=project.slug)
    assert (check.command, check.expect, check.seconds) == ("cd .\ntrue", "ok", 20)
    for seconds, why in [("soon", "whole number"), ("0", "between 1 and")]:
        refused = owner.post(at("checks/"), "save", id=check.pk, command="ls", seconds=seconds)
        assert refused.status_code == 400 and why in refused.text
        assert refused.text.count(">ls</textarea>") == 1 and "<details open>" in refused.text
    owner.submit(at("checks/"), "save", id=check.pk, command="ls", expect="", seconds="")
    check.refresh_from_db()
    assert (check.command, check.expect, check.seconds) == ("ls", "", None)
    owner.submit(at("checks/"), "delete", id=check.pk)
    assert "No checks yet" in owner.read(at("checks/"))
    gone = owner.post(at("checks/"), "save", id=check.pk, command="make test")
    assert gone.status_code == 404 and "<pre>make test</pre>" in gone.text


def test_rules_and_memories(owner, project, model, at):
    model.script(scheduler=[calls("reply", text="Hello there.")])
    project.run()
    owner.submit(at("rules/"), "save_rule", text="Be brief.")
    page = owner.read(at("rules/"))
    assert "Be brief." in page and "Hello there." in page
    for kind, table in [("rule", Rule), ("memory", Memory)]:
        rows = table.objects.filter(project__slug=project.slug)
        key = rows.get().pk
        refused = owner.post(at("rules/"), f"save_{kind}", id=key, text="x" * 3000)
        assert refused.status_code == 400 and refused.text.count("x" * 3000) == 1
        owner.submit(at("rules/"), f"save_{kind}", id=key, text="One\r\ntwo")
        assert rows.get().text == "One\ntwo"
        owner.submit(at("rules/"), f"delete_{kind}", id=key)
        assert not rows.exists()


def test_schedules(owner, project, at):
    weekly = {"text": "Sum up.", "days": "* * MON", "time": "08:05", "time_zone": "Asia/Shanghai"}
    for fault, why in [
        ({"time": "25:00"}, "time of day"),
        ({"time_zone": "Mars"}, "not a time zone"),
        ({"days": "cron", "cron": "often"}, "five fields"),
    ]:
        refused = owner.post(at("schedules/"), "add", **weekly | fault)
        assert refused.status_code == 400
        assert why in refused.text and ">Sum up.</textarea>" in refused.text
    owner.submit(at("schedules/"), "add", **weekly)
    owner.submit(at("schedules/"), "add", **weekly | {"days": "cron", "cron": "0 9 1 1 *"})
    page = owner.read(at("schedules/"))
    assert "Each Monday at 08:05 (Asia/Shanghai)" in page and "January" in page
    schedules = Schedule.objects.filter(project__slug=project.slug).order_by("id")
    assert [schedule.cron for schedule in schedules] == ["5 8 * * MON", "0 9 1 1 *"]
    for schedule in schedules:
        owner.submit(at("schedules/"), "delete", id=schedule.pk)
    assert "Nothing is scheduled" in owner.read(at("schedules/"))


def test_files_at_any_revision(owner, project, at):
    long = "".join(f"line {number}\n" for number in range(600))
    project.put({"文档/a%23b.md": "# Old", "page.html": "<p>", "x.bin": b"\0", "long.txt": long})
    old = next(
        revision["commit"]
        for revision in project.list("revisions")
        if "long.txt" in revision["message"]
    )
    project.put({"文档/a%23b.md": "# New"})

    path = "files/%E6%96%87%E6%A1%A3/a%23b.md"
    assert f'{path}?revision={old}"' in owner.get(at(f"files/文档/?revision={old}")).text
    assert "<h1>Old</h1>" in owner.get(at(f"{path}?revision={old}")).text
    assert "<h1>New</h1>" in owner.get(at(path)).text
    assert "# New" in owner.read(at(f"{path}?source=1"))
    assert "binary" in owner.read(at("files/x.bin"))
    raw = owner.get(at("files/page.html?raw"))
    assert (raw.content, raw.headers["Content-Type"]) == (b"<p>", "application/octet-stream")
    assert "sandbox" in raw.headers["Content-Security-Policy"]

    cut = owner.read(at(f"history/{old}/"))
    assert "Show 101 more lines" in cut and "line 599" not in cut
    assert "line 599" in owner.read(at(f"history/{old}/?path=long.txt"))


def test_bad_input_gets_a_reason(owner, at):
    for address, status in [
        ("files/none", 404),
        ("files/%00", 404),
        ("files/?raw", 404),
        ("files/?revision=%00", 404),
        ("history/nonsense/", 404),
        ("history/?before=x", 400),
        ("?before=" + "9" * 30, 400),
    ]:
        assert owner.get(at(address)).status_code == status, address
    for address, action, fields, why in [
        ("/", "create", {"name": " "}, "The name is empty"),
        (at(""), "request", {"text": "a\0b"}, "NUL"),
        (at(""), "nothing", {}, "no such form"),
        (at("settings/"), "save", {"name": "n" * 101, "approve_result": "never"}, "n" * 101),
    ]:
        refused = owner.post(address, action, **fields)
        assert refused.status_code == 400 and why in refused.text
