"""Roles that never finish, or are sloppy."""

from tests.support.model import Says
from tests.support.replies import (
    calls,
    delivers,
    passes,
    writes,
)


def test_a_repeated_call_gets_one_warning_and_then_fails(project, model):
    model.script(coder=[calls("search_files")] * 4)
    run = project.code()
    assert ["repeating" in request.last for request in model.requests] == [False] * 3 + [True]
    assert run["reason_code"] == "role_failed" and "search_files" in run["reason"]


def test_empty_replies_get_two_reminders(project, model):
    model.script(coder=[Says()] * 3)
    assert "two reminders" in project.code()["reason"]


def test_when_rounds_run_out_one_wrap_up_leads_to_the_gate(project, model):
    def coder(request):
        wrapping_up = "no rounds left" in request.last
        return delivers({"a.txt": "a"}) if wrapping_up else writes({"n.txt": str(request.turn)})

    model.script(coder=coder, tester=[passes()])
    assert project.code()["status"] == "delivered"
    assert len(model.asked("coder")) == 61


def test_malformed_calls_get_the_real_error_twice(project, model):
    model.script(
        coder=[calls("verdict"), calls("write_file", path="a"), [("write_file", '{"path": "a",')]]
    )
    run = project.code()
    _, unknown, missing = model.requests
    assert "no tool 'verdict'" in unknown.last and "edit_file" in unknown.last
    assert "content: Field required" in missing.last and "path, content" in missing.last
    assert "not valid JSON" in run["reason"]


def test_sloppy_arguments_are_understood(project, model):
    task = '[{"ID": "1", "intent": "write_code", "goal": "g", "dependsOn": null, "mood": 3},'
    review = '{"id": 2, "Intent": "test_code", "goal": "g", "reviews": "1"}]'
    model.script(
        scheduler=[calls("Plan", tasks=task + review)],
        coder=[
            calls("writeFile", Path="a.txt", content=7)
            + calls("deliver", files="a.txt", conclusions="x")
        ],
        tester=[calls("verdict", passed="true", findings="", checks=["test -s a.txt"])],
    )
    assert project.run()["status"] == "delivered"
    assert project.read("a.txt") == b"7"


def test_any_output_reaches_the_role_and_the_database(project, model):
    command = r"printf 'head\0\033[31m\355\240\200'; yes | head -c 50000000; echo tail"
    model.script(
        coder=[Says("\0\ud800", calls("run", command=command)), delivers({"a.txt": "a"}, "\0")],
        tester=[passes(command)],
    )
    assert project.code()["status"] == "delivered"
    seen = model.asked("coder")[1].last
    assert seen.startswith("exit 0\nhead") and seen.endswith("tail") and len(seen) < 7000
