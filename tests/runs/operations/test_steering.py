import psutil
import pytest
from django.db import transaction
from procrastinate.contrib.django.models import ProcrastinateJob

from projects.access import TERMINAL
from projects.operations.projects import create_project
from runs.operations.start import start_run
from tests.support.model import Held
from tests.support.replies import (
    ADD,
    CHECK_ADD,
    always,
    calls,
    delivers,
    gives_up,
    passes,
    plans,
    writes,
)
from tests.support.site import ok, until


def require(project, **approvals):
    ok(project.api.patch(project.path, json=approvals))


def test_a_rolled_back_request_leaves_no_job(site):
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        run = start_run(TERMINAL, create_project(TERMINAL, "Undone"), "Do it.")
        assert ProcrastinateJob.objects.filter(pk=run.job_id).exists()
        raise ZeroDivisionError
    assert not ProcrastinateJob.objects.filter(pk=run.job_id).exists()


def test_cancel_in_a_model_call_and_in_the_queue(project, model):
    held = Held(delivers({"a.txt": "a"}))
    model.script(coder=[held, gives_up("The third ran.")])
    first, second, third = (project.start(intent="write_code") for _ in range(3))
    held.wait()
    assert project.act(second, "cancel")["status"] == "cancelled"
    assert project.act(first, "cancel")["status"] == "cancelled"
    assert "The third ran." in project.wait(third)["reason"]
    held.release()
    assert project.wait(first)["bill"]["calls"] == 0
    assert project.api.post(f"runs/{third['id']}/cancel/").status_code == 409


def test_cancel_ends_a_command(project, model):
    def sleeping():
        found = psutil.process_iter(["cmdline"])
        return any(each.info["cmdline"] == ["sleep", "60.17"] for each in found)

    model.script(coder=[calls("run", command="setsid sleep 60.17 & wait")])
    run = project.start(intent="write_code")
    until(sleeping)
    project.act(run, "cancel")
    until(lambda: not sleeping(), 10)


def test_an_answer_resumes_the_step_and_reaches_later_roles(project, model):
    model.script(
        scheduler=[calls("ask_user", question="Which colour?"), plans()],
        coder=[delivers({"a.txt": "a"})],
        tester=[passes()],
    )
    run = project.run()
    assert (run["status"], run["waiting_for"]) == ("waiting", "answer")
    project.act(run, "messages", text="Blue")
    assert project.wait(run)["status"] == "delivered"
    assert model.asked("scheduler")[1].last == "Blue"
    assert "Which colour?\nThey answered: Blue" in model.asked("coder")[0].last


def test_a_question_in_one_task_wastes_no_call_of_another(project, model):
    slow = Held(delivers({"b.txt": "b"}))

    def coder(request):
        if request.section("Your goal") == "b":
            return slow
        slow.wait()
        return [calls("ask_user", question="Which?"), delivers({"a.txt": "a"})][request.turn]

    model.script(scheduler=[plans("a", "b")], coder=coder, tester=[passes(), passes()])
    run = project.start()
    until(lambda: "ask_user" in str(project.list("events", run)))
    slow.release()
    assert project.wait(run)["waiting_for"] == "answer"
    project.act(run, "messages", text="That one.")
    assert project.wait(run)["status"] == "delivered"
    assert len(model.asked("coder")) == 3


def test_an_unattended_run_never_waits(project, model):
    require(project, approve_result="always")
    model.script(
        coder=[calls("ask_user", question="Which?"), delivers({"a.txt": "a"})], tester=[passes()]
    )
    run = project.code(unattended=True)
    assert "assumption" in model.asked("coder")[1].last
    assert (run["reason_code"], run["assurance"]) == ("needs_person", None)

    again = project.run("", continues=run["id"])
    project.act(again, "approve")
    assert project.wait(again)["bill"]["calls"] == 0
    assert project.read("a.txt") == b"a"


def test_a_continued_result_can_be_sent_back(project, model):
    require(project, approve_result="always")
    model.script(
        coder=[delivers({"a.txt": "a"}), delivers({"a.txt": "b"})], tester=always(passes())
    )
    again = project.run("", continues=project.code(unattended=True)["id"])
    project.act(again, "messages", text="Make it b.")
    assert project.wait(again)["waiting_for"] == "result"
    assert model.asked("coder")[-1].last == "The person adds: Make it b."


def test_a_message_reaches_the_working_role_and_its_reviewer(project, model):
    held = Held(calls("search_files"))
    model.script(coder=[held, delivers({"a.txt": "a"})], tester=[passes()])
    run = project.start(intent="write_code")
    held.wait()
    project.act(run, "messages", text="Keep it short.")
    held.release()
    assert project.wait(run)["status"] == "delivered"
    assert [r.last for r in model.requests[1:]] == ["The person adds: Keep it short."] * 2


def test_a_message_that_comes_after_the_last_step_is_not_lost(project, model):
    held = Held(passes())
    model.script(
        coder=[delivers({"a.txt": "a"}), delivers({"a.txt": "b"})], tester=[held, passes()]
    )
    run = project.start(intent="write_code")
    held.wait()
    project.act(run, "messages", text="Make it b.")
    held.release()
    project.wait(run)
    assert "Make it b." in model.asked("coder")[1].last
    assert project.read("a.txt") == b"b"


def test_a_plan_is_sent_back_and_then_approved(project, model):
    require(project, approve_plan=True)
    model.script(scheduler=[plans("Big."), plans("Small.")])
    run = project.run()
    assert run["waiting_for"] == "plan"
    project.act(run, "messages", text="Smaller, please.")
    assert [task["goal"] for task in project.wait(run)["tasks"]] == ["Small."] * 2
    assert "Big." in model.asked("scheduler")[1].prompt
    assert "Smaller, please." in model.asked("scheduler")[1].last

    model.script(coder=[delivers({"a.txt": "a"})], tester=[passes()])
    stale = project.api.post(f"runs/{run['id']}/approve/", json={"wait_id": run["wait_id"]})
    assert stale.status_code == 409 and "moved on" in stale.text
    project.act(run, "approve", wait_id=project.wait(run)["wait_id"])
    assert project.wait(run)["status"] == "delivered"


def test_sending_a_result_back_costs_no_rework(project, model):
    require(project, approve_result="unverified")
    model.script(coder=[delivers({"a.txt": str(n)}) for n in range(6)], tester=always(passes()))
    run = project.code()
    for _ in range(5):
        assert project.wait(run)["waiting_for"] == "result"
        assert project.read("a.txt") is None
        project.act(run, "messages", text="Again.")
    project.act(project.wait(run), "approve")
    assert project.wait(run)["status"] == "delivered"
    assert project.read("a.txt") == b"5"


def test_a_verified_result_needs_no_approval_when_only_others_do(project, deliver):
    require(project, approve_result="unverified")
    assert deliver({"app.py": ADD}, CHECK_ADD)["assurance"] == "verified"


def test_continuing_keeps_the_draft_and_does_not_repeat_accepted_tasks(project, model):
    tasks = plans("first", "second")[0][1]["tasks"]
    tasks[2]["depends_on"] = [1]
    model.script(
        scheduler=[calls("plan", tasks=tasks)],
        coder=[delivers({"a.txt": "a"}), writes({"b.txt": "half"}) + gives_up()],
        tester=[passes()],
    )
    failed = project.run("Make a and b.")
    project.put({"theirs.txt": "kept"})

    finish = calls("edit_file", path="b.txt", old="half", new="whole")
    model.script(coder=[finish + delivers({"c.txt": "c"})], tester=[passes()])
    run = project.run("Try harder.", continues=failed["id"])
    assert (run["status"], run["bill"]["calls"]) == ("delivered", 2)
    assert (
        "Make a and b." in model.requests[-2].prompt and "Try harder." in model.requests[-2].prompt
    )
    files = [project.read(path) for path in ("a.txt", "b.txt", "theirs.txt")]
    assert files == [b"a", b"whole", b"kept"]


def test_an_adopted_draft_is_the_persons_decision(project, model):
    model.script(coder=[delivers({"app.py": ADD})], tester=always(passes("true")))
    failed = project.code()
    project.put({"theirs.txt": "kept"})
    run = project.act(failed, "adopt")
    assert (run["status"], run["assurance"]) == ("failed", None)
    assert run["adopted_by"] == project.list("events")[-1]["actor"] == project.api.username
    assert (project.read("app.py"), project.read("theirs.txt")) == (ADD.encode(), b"kept")
    assert project.list("checks") == []
    assert project.api.post(f"runs/{run['id']}/adopt/").status_code == 409
