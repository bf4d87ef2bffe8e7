"""A later task of a run is held to an earlier one's checks, as a later run is."""

from tests.support.replies import (
    ADD,
    BROKEN_ADD,
    CHECK_ADD,
    calls,
    delivers,
    gives_up,
    passes,
    plans,
)

DOUBLE = "def double(a):\n    return a * 2\n"
CHECK_DOUBLE = 'python -c "from more import double; assert double(3) == 6"'
SCRIPT = "from app import add\n\nassert add(2, 3) == 5\n"


def in_turn():
    [(tool, plan)] = plans("First.", "Second.")
    plan["tasks"][2]["depends_on"] = [1]
    return calls(tool, **plan)


def test_a_later_task_cannot_weaken_an_earlier_tasks_test(project, model):
    check = "python test_app.py"
    model.script(
        scheduler=[in_turn()],
        coder=[
            delivers({"app.py": ADD, "test_app.py": SCRIPT}),
            delivers({"app.py": "", "test_app.py": "pass\n", "more.py": DOUBLE}),
            gives_up(),
        ],
        tester=lambda request: passes(
            CHECK_DOUBLE if "Second" in request.section("Your goal") else check
        ),
    )
    assert project.run()["reason_code"] == "gave_up"
    assert check in model.asked("coder")[-1].section("Findings to resolve")


def test_what_one_task_retires_does_not_block_the_next(project, model):
    project.put({"app.py": ADD, "test_app.py": SCRIPT})
    project.add("checks", command="python test_app.py")
    changed = {"app.py": BROKEN_ADD, "test_app.py": SCRIPT.replace("5", "-1")}
    model.script(
        scheduler=[in_turn()],
        coder=[delivers(changed, outdates=["test_app.py"]), delivers({"notes.md": "Minus."})],
        tester=[passes("python test_app.py", retire=["test_app.py"]), passes()],
    )
    run = project.run()
    assert (run["status"], run["proof"]["retired"]) == ("delivered", ["test_app.py"])


def test_a_later_task_can_retire_an_earlier_tasks_check(project, model):
    renamed = CHECK_ADD.replace("from app", "from sums")
    move = calls("delete_file", path="app.py") + delivers({"sums.py": ADD}, outdates=[CHECK_ADD])
    model.script(
        scheduler=[in_turn()],
        coder=[delivers({"app.py": ADD}), move],
        tester=[passes(CHECK_ADD), passes(renamed, retire=[CHECK_ADD])],
    )
    run = project.run()
    assert run["status"] == "delivered"
    assert any(CHECK_ADD in line for line in run["not_proven"])
    assert [check["command"] for check in project.list("checks")] == [renamed]
