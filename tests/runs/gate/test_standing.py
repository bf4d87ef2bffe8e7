from tests.support.replies import delivers, gives_up


def commands_run(project, run):
    return [each["command"] for each in project.list("evidence", run) if not each["reused"]]


def test_a_check_has_its_own_time_limit(project, model):
    project.put({"wait.txt": "0"})
    project.add("checks", command="sleep $(cat wait.txt)", seconds=1)
    model.script(coder=[delivers({"wait.txt": "60"}), gives_up()])
    run = project.code()
    assert project.list("evidence", run)[0]["stopped_by"] == "time"


def test_a_pass_on_the_same_files_is_reused_by_a_later_run(project, deliver):
    deliver({"a.txt": "1"}, "test -s a.txt")
    assert commands_run(project, deliver({"a.txt": "2"})) == ["test -s a.txt"]
    again = deliver({"a.txt": "1"})
    assert [each["reused"] for each in project.list("evidence", again)] == [True]


def test_plain_test_commands_run_as_one_until_that_fails(project, model, deliver):
    for number in range(6):
        test = f"def test_it():\n    assert open('{number}.txt').read() == 'ok'\n"
        project.put({f"{number}.txt": "ok", f"test_{number}.py": test})
        project.add("checks", command=f"pytest -q test_{number}.py", expect="1 passed")
    [folded] = commands_run(project, deliver({"a.txt": "a"}))
    assert folded.split() == ["pytest", "-q", *(f"test_{number}.py" for number in range(6))]

    model.script(coder=[delivers({"4.txt": "broken"}), gives_up()])
    project.code()
    findings = model.asked("coder")[-1].section("Findings to resolve")
    assert "$ pytest -q test_4.py\n" in findings and "test_3.py" not in findings
