from tests.support.model import ScriptedModel
from tests.support.replies import (
    ADD,
    BROKEN_ADD,
    CHECK_ADD,
    TEST_ADD,
    always,
    calls,
    delivers,
    gives_up,
    passes,
    plans,
    rejects,
    writes,
)
from tests.support.site import Project, Site, environment


def test_request_rejection_fix_and_delivery(project, model):
    model.script(
        scheduler=[plans("Write add.")],
        coder=[delivers({"app.py": BROKEN_ADD}, "First try."), delivers({"app.py": ADD}, "Fixed.")],
        tester=[
            calls("run", command='python -c "from app import add; print(add(2, 3))"'),
            rejects("add(2, 3) is -1."),
            writes({"test_app.py": TEST_ADD}) + passes("pytest -q"),
        ],
    )
    run = project.run("  Add two numbers, 谢谢  ")

    assert (run["status"], run["assurance"], run["reply"]) == ("delivered", "verified", "Fixed.")
    assert project.read("app.py") == ADD.encode()
    assert project.read("test_app.py") == TEST_ADD.encode()
    assert model.asked("tester")[1].last == "exit 0\n-1"
    rework = model.asked("coder")[1]
    assert len(rework.messages) == 2, "rework is a fresh conversation"
    assert rework.section("Request") == "  Add two numbers, 谢谢  "
    assert rework.section("Findings to resolve") == "add(2, 3) is -1."
    assert "First try." in rework.section("Handoffs")
    assert [(each["from"], each["to"]) for each in project.list("envelopes", run)] == [
        ("user", "scheduler"),
        ("scheduler", "coder"),
        ("coder", "tester"),
        ("tester", "coder"),
        ("coder", "tester"),
    ]
    assert [each["commit"] for each in project.list("revisions")] == [run["revision"]]
    assert run["bill"]["calls"] == 6
    numbers = [event["number"] for event in project.list("events")]
    assert numbers == list(range(1, len(numbers) + 1))


def test_a_follow_up_after_a_restart_sees_files_and_conclusions(tmp_path, empty_site):
    model = ScriptedModel()
    env = environment(empty_site(tmp_path), **model.environment)
    model.script(
        scheduler=[plans(), calls("reply", text="It adds.")],
        coder=[
            delivers({"app.py": ADD}, "add takes two numbers."),
            calls("read_file", path="app.py"),
            gives_up(),
        ],
        tester=[passes(CHECK_ADD)],
    )
    with Site(env) as site, site.client(empty_site.token) as api:
        project = Project(api)
        assert project.run("Write add.")["status"] == "delivered"
    with Site(env) as site, site.client(empty_site.token) as project.api:
        assert project.run("What does it do?")["status"] == "answered"
        project.code("Change it.")
    model.close()
    model.assert_complete()
    assert "Write add." in model.asked("scheduler")[1].section("Your memory of earlier runs")
    second = model.asked("coder")[-1]
    assert "add takes two numbers." in second.section("Your memory of earlier runs")
    assert "app.py" in second.section("Workspace")
    assert second.last == ADD


def test_a_greeting_is_answered_and_changes_nothing(project, model):
    model.script(scheduler=[calls("reply", text="你好！")])
    run = project.run("你好")
    assert (run["status"], run["reply"], run["revision"]) == ("answered", "你好！", None)
    assert project.list("revisions") == []


def test_after_three_reworks_the_run_fails_with_the_whole_scene(project, model):
    project.put({"app.py": "# original\n"})
    model.script(
        coder=[delivers({"app.py": f"X = {number}\n"}) for number in range(4)],
        tester=[rejects(f"Wrong {number}.") for number in range(4)],
    )
    run = project.code()
    assert (run["status"], run["reason_code"]) == ("failed", "rework_limit")
    assert "Wrong 3." in run["reason"]
    assert project.read("app.py") == b"# original\n"
    assert project.api.get(f"runs/{run['id']}/files/app.py").text == "X = 3\n"
    assert len(project.list("envelopes", run)) == 8
    assert not any(memory["accepted"] for memory in project.list("memories"))


def test_runs_of_one_project_take_turns(project, model):
    model.script(
        coder=[
            delivers({"a.txt": "a"}),
            calls("read_file", path="a.txt"),
            delivers({"b.txt": "b"}),
        ],
        tester=always(passes()),
    )
    first, second = (project.start(intent="write_code") for _ in range(2))
    assert (first["status"], second["status"]) == ("running", "queued")
    assert project.wait(second)["status"] == "delivered"
    assert model.asked("coder")[2].last == "a"
