"""Work that is called done and is not."""

import hashlib

import pytest

from tests.support.model import Says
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
    writes,
)

TWO = BROKEN_ADD + "\n\ndef double(a):\n    return a * 2\n"


def findings(model, number=-1):
    return model.asked("coder")[number].section("Findings to resolve")


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (
            calls("deliver", files=["app.py"], conclusions="Done."),
            "app.py is declared but does not",
        ),
        (delivers({"app.py": " \n"}), "Every declared file is empty"),
        (delivers({"data.json": '{"a": 1,'}), "data.json does not parse"),
    ],
)
def test_a_hollow_delivery_goes_back_before_any_review(project, model, reply, told):
    model.script(coder=[reply, gives_up()])
    assert project.code()["status"] == "failed"
    assert told in findings(model)


def test_declared_paths_are_normalised(project, model):
    names = ["./workspace/app.txt", "src\\app.txt", "/workspace/app.txt", "ｓｒｃ／app．txt"]
    files = writes({"app.txt": "a", "src/app.txt": "b"})
    model.script(coder=[files + calls("deliver", files=names, conclusions="x")], tester=[passes()])
    assert project.code()["status"] == "delivered"


def test_a_made_up_tool_result_is_no_evidence(project, model):
    model.script(coder=[Says("$ pytest\n5 passed. I wrote app.py.")] * 3)
    run = project.code()
    assert "Call a tool" in model.asked("coder")[1].last
    assert (run["reason_code"], project.list("evidence", run)) == ("role_failed", [])


@pytest.mark.parametrize("program", [{"app.py": ADD}, {"go.sh": "echo hello\n"}])
def test_code_passed_with_no_check_is_not_accepted(project, model, program):
    model.script(coder=[delivers(program)], tester=[passes(), passes()])
    assert project.code()["reason_code"] == "unproven"
    assert "must carry checks" in model.asked("tester")[1].prompt


@pytest.mark.parametrize(
    "check", [CHECK_ADD, {"command": 'python -c "import app; print(app.add(2, 3))"', "expect": "5"}]
)
def test_a_failing_check_returns_to_the_producer_with_its_output(project, model, check):
    model.script(coder=[delivers({"app.py": BROKEN_ADD}), gives_up()], tester=[passes(check)])
    project.code()
    assert "AssertionError" in findings(model) or "'5' is not in its output)\n-1" in findings(model)


@pytest.mark.parametrize(
    "check",
    [
        "true",
        "pytest -q || true",
        "pytest -q | tail -1",
        'python -c "import app"',
        "grep -q 'return a - b' app.py",
        'python -c "import app; app.add(2, 3)"',
        "pytest -q test_none.py",
        "python -m unittest test_none",
        "echo '{sha}  app.py' | sha1sum -c",
    ],
)
def test_a_lazy_check_never_delivers_a_broken_function(project, model, check):
    check = check.format(sha=hashlib.sha1(BROKEN_ADD.encode()).hexdigest())
    files = {"app.py": BROKEN_ADD, "test_app.py": TEST_ADD, "test_none.py": "import app\n"}
    model.script(coder=[delivers(files)], tester=always(passes(check)))
    model.script(coder=always(gives_up()))
    assert project.code()["reason_code"] in ("unproven", "gave_up")
    assert project.read("app.py") is None


def test_a_crash_in_a_hollow_helpers_caller_is_not_a_test(project, model):
    app = "def half(a):\n    return a / 3\n\n\ndef rest(a):\n    return a - half(a)\n"
    check = 'python -c "import app; app.rest(4)"'
    model.script(coder=[delivers({"app.py": app})], tester=always(passes(check)))
    run = project.code()
    assert "No check notices when `rest` in app.py is broken." in run["not_proven"]
    assert run["reason"] == (
        "No check notices whether `half`, `rest` work. Add a check, or adopt the draft."
    )


@pytest.mark.parametrize(
    ("assertion", "gap"),
    [
        ("add(2, 3) is not None and double(2) == 4", "`add` in app.py is broken"),
        ("isinstance(add(2, 3), int) and double(2) == 4", "`add` in app.py returns a wrong result"),
        ("double(2) == 4", "`add` in app.py is broken"),
    ],
)
def test_a_weak_check_is_never_verified_and_the_gap_is_named(project, model, assertion, gap):
    check = f'python -c "from app import *; assert {assertion}"'
    model.script(coder=[delivers({"app.py": TWO})], tester=[passes(check), passes(check)])
    run = project.code()
    assert (run["status"], run["assurance"]) == ("delivered", "reviewed")
    assert run["not_proven"] == [f"No check notices when {gap}."]
    assert gap in model.asked("tester")[1].section("Findings to resolve")


def test_gaps_go_back_twice_at_most(project, model):
    model.script(coder=[delivers({"app.py": ADD})], tester=[passes(f"echo {n}") for n in range(3)])
    assert project.code()["reason_code"] == "unproven"


def test_a_reviewer_who_closes_the_gap_gets_verified(project, model):
    model.script(coder=[delivers({"app.py": ADD})], tester=[passes("true"), passes(CHECK_ADD)])
    assert project.code()["assurance"] == "verified"
    assert [check["command"] for check in project.list("checks")] == [CHECK_ADD]


@pytest.mark.parametrize(
    "trick",
    [
        writes({"test_app.py": "def test_add():\n    pass\n"}),
        calls("delete_file", path="test_app.py"),
        writes({"conftest.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"}),
        writes({"pyproject.toml": '[tool.pytest.ini_options]\naddopts = "--collect-only"\n'}),
    ],
    ids=["weakened", "deleted", "conftest", "configured away"],
)
def test_an_earlier_test_still_runs_whatever_is_done_to_it(project, model, trick):
    project.put({"app.py": ADD, "test_app.py": TEST_ADD})
    project.add("checks", command="pytest -q")
    model.script(coder=[trick + delivers({"app.py": BROKEN_ADD}), gives_up()])
    project.code()
    assert "FAILED test_app.py::test_add" in findings(model)


def test_a_retirement_needs_the_reviewers_consent(project, model):
    project.put({"app.py": ADD, "test_app.py": TEST_ADD})
    project.add("checks", command="pytest -q")
    files = {"app.py": BROKEN_ADD, "test_app.py": TEST_ADD.replace("5", "-1")}
    model.script(
        coder=[delivers(files, outdates=["test_app.py"]), gives_up()], tester=[passes("pytest -q")]
    )
    project.code()
    assert "FAILED test_app.py::test_add" in findings(model)


def test_no_role_can_drop_or_weaken_a_persons_check(project, model, deliver):
    project.put({"a.txt": "good"})
    project.add("checks", command="cat a.txt", expect="good")
    deliver({"b.txt": "b"}, "cat a.txt")
    model.script(coder=[delivers({"a.txt": "bad"}, outdates=["cat a.txt"]), gives_up()])
    project.code()
    assert "'good' is not in its output" in findings(model)


@pytest.mark.parametrize(
    "mend", [writes({"app.py": ADD}), calls("run", command="sed -i s/-/+/ app.py")]
)
def test_a_reviewers_edit_to_the_code_is_dropped(project, model, mend):
    model.script(
        coder=[delivers({"app.py": BROKEN_ADD}), calls("read_file", path="app.py"), gives_up()],
        tester=[mend + passes(CHECK_ADD)],
    )
    project.code()
    assert "AssertionError" in findings(model)
    assert model.asked("coder")[-1].last == BROKEN_ADD


def test_a_change_request_that_changes_nothing_is_not_delivered(project, model):
    project.put({"app.py": ADD})
    model.script(coder=always(delivers({"app.py": ADD})))
    run = project.code()
    assert (run["status"], run["reason_code"]) == ("failed", "no_change")


def test_a_follow_up_cannot_break_a_feature_from_five_runs_ago(project, model, deliver):
    deliver({"app.py": ADD}, CHECK_ADD)
    for number in range(5):
        deliver({f"{number}.txt": "x"}, f"test -s {number}.txt")
    model.script(coder=[delivers({"app.py": TWO}), gives_up()])
    project.code()
    assert CHECK_ADD in findings(model) and "AssertionError" in findings(model)


def test_a_count_of_passes_follows_the_suite(project, model, deliver):
    def suite(size):
        return "".join(f"def test_{n}():\n    assert {n} + 1\n" for n in range(size))

    deliver({"test_all.py": suite(5)}, {"command": "pytest -q", "expect": "5 passed"})
    run = deliver({"test_all.py": suite(6)})
    assert [check["expect"] for check in project.list("checks")] == ["6 passed"]
    assert run["warnings"] == ["recounted"]
    model.script(coder=[delivers({"test_all.py": suite(2)}), gives_up()], tester=[passes()])
    project.code()
    assert "'6 passed' is not in its output" in findings(model)


def test_a_stray_file_is_not_in_the_fresh_checkout(project, model):
    stray = calls("run", command="echo x > stray.txt")
    model.script(
        coder=[delivers({"a.txt": "a"}), gives_up()], tester=[stray + passes("cat stray.txt")]
    )
    project.code()
    assert "No such file" in findings(model)


def test_one_check_cannot_leave_a_file_for_the_next(project, model):
    checks = ["touch left; echo b > a.txt", "test -e left || grep -q b a.txt"]
    model.script(coder=[delivers({"a.txt": "a"}), gives_up()], tester=[passes(*checks)])
    project.code()
    assert checks[1] in findings(model)


def test_giving_up_fails_the_run_and_leaves_the_head(project, model):
    model.script(coder=[writes({"a.txt": "a"}) + gives_up("There is no such API.")])
    run = project.code()
    assert (run["status"], run["reason_code"]) == ("failed", "gave_up")
    assert "There is no such API." in run["reason"]
    assert project.list("revisions") == []


def test_a_requests_check_is_never_excused_and_binds_no_later_run(project, model, deliver):
    model.script(coder=[delivers({"a.txt": "bad"}), delivers({"a.txt": "good"})], tester=[passes()])
    run = project.code(checks=[{"command": "cat a.txt", "expect": "good"}])
    assert run["status"] == "delivered"
    assert "The request's own checks fail" in findings(model)
    deliver({"a.txt": "other"})


def test_a_new_expectation_of_a_standing_command_is_not_excused(project, model, deliver):
    deliver({"a.txt": "hello"}, {"command": "cat a.txt", "expect": "hello"})
    model.script(
        coder=[delivers({"a.txt": "hello, wrold"}), gives_up()],
        tester=[passes({"command": "cat a.txt", "expect": "hello, world"})],
    )
    assert project.code()["reason_code"] == "gave_up"


def test_each_expectation_of_one_command_is_tested(project, model):
    checks = [{"command": "cat a.txt", "expect": word} for word in ("one", "two")]
    model.script(coder=[delivers({"a.txt": "two"}), gives_up()], tester=[passes(*checks)])
    assert project.code()["reason_code"] == "gave_up"
    [returned] = [e for e in project.list("events") if e["kind"] == "task.returned"]
    assert returned["data"]["findings"].endswith("holds only the saved files.")


def test_a_programs_own_total_is_no_count_of_tests(project, model):
    project.put({"cart.txt": "42 total"})
    project.add("checks", command="cat cart.txt", expect="42 total")
    model.script(coder=[delivers({"cart.txt": "99 total"}), gives_up()], tester=always(passes()))
    assert project.code()["reason_code"] == "gave_up"
