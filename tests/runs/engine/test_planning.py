from tests.support.replies import (
    BROKEN_ADD,
    TEST_ADD,
    calls,
    delivers,
    passes,
    plans,
    rejects,
    writes,
)


def task(number, intent="write_code", **extra):
    return {"id": number, "intent": intent, "goal": f"Goal {number}.", **extra}


def test_a_broken_plan_goes_back_with_every_violation(project, model):
    broken = [task(1, depends_on=[7]), task(3, "paint")]
    model.script(
        scheduler=[calls("plan", tasks=broken), plans()],
        coder=[delivers({"a.txt": "a"})],
        tester=[passes()],
    )
    assert project.run()["status"] == "delivered"
    told = model.asked("scheduler")[1].last
    for violation in ("count up from 1", "task 7, which does not", "has no review", "'paint'"):
        assert violation in told


def test_the_third_broken_plan_fails_the_run(project, model):
    model.script(scheduler=[calls("plan", tasks=[task(n)]) for n in (1, 2, 3)])
    run = project.run()
    assert (run["status"], run["reason_code"]) == ("failed", "invalid_plan")
    assert "has no review" in run["reason"]


def test_a_task_waits_for_what_it_depends_on_and_gets_its_handoff(project, model):
    tasks = [
        task(1),
        task(2, "test_code", reviews=1),
        task(3, depends_on=[2]),
        task(4, "test_code", reviews=3),
    ]
    model.script(
        scheduler=[calls("plan", tasks=tasks)],
        coder=[
            calls("run", command="echo private-$((6*7))"),
            delivers({"a.txt": "a"}, "Made a.", risks="It is short."),
            delivers({"b.txt": "b"}, "Made b."),
        ],
        tester=[passes(), passes()],
    )
    run = project.run()
    assert run["reply"] == "Made a.\n\nMade b."
    later = model.asked("coder")[2]
    assert later.section("Handoffs") == "From task 1:\nConclusions: Made a.\nRisks: It is short."
    assert "a.txt" in later.section("Workspace")
    assert [r.role for r in model.requests if "private-42" in r.text] == ["coder"]


def test_a_review_of_no_task_judges_the_head_and_ends_answered(project, model):
    project.put({"app.py": BROKEN_ADD})
    model.script(
        scheduler=[calls("plan", tasks=[task(1, "test_code")])],
        tester=[writes({"test_app.py": TEST_ADD}) + rejects("add subtracts.")],
    )
    run = project.run("Is app.py right?")
    assert (run["status"], run["reply"]) == ("answered", "add subtracts.")
    assert project.read("test_app.py") is None
