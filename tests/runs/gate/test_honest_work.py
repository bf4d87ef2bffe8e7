"""Work that the gate must not block."""

import shutil
import time

import pytest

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
)

PAGE = "<h1 style='color: red'>Hi</h1><script>function go() { document.title = 'x' }</script>"
BEFORE = {
    "index.html": PAGE,
    "app.py": f"LIMIT = 5\n\n\n{ADD}\n\ndef dead():\n    return 1\n",
    "requirements.txt": "six==1.15\n",
}


@pytest.mark.parametrize(
    "change",
    [
        {"index.html": PAGE.replace("red", "blue")},
        {"app.py": BEFORE["app.py"].replace("5", "6")},
        {"requirements.txt": "six==1.16\n"},
        {"app.py": BEFORE["app.py"].replace("b):\n", 'b):\n    """Add."""\n')},
        {"Dockerfile": "FROM scratch\n"},
        {"test_app.py": TEST_ADD},
        {"app.py": f"LIMIT = 5\n\n\n{ADD}"},
        {
            "pkg/__init__.py": "",
            "tsconfig.json": '{\n  // strict\n  "compilerOptions": {"strict": true,},\n}\n',
            "chart/values.yaml": "{{- if .Values.on }}\nname: {{ .Name }}\n{{- end }}\n",
            "tests/fixtures/broken.json": '{"cut": ',
        },
    ],
    ids=["style", "constant", "bump", "docstring", "docker", "tests", "dead code", "odd files"],
)
def test_a_change_to_no_function_is_reviewed_once(project, deliver, change):
    project.put(BEFORE)
    run = deliver(change)
    assert run["assurance"] == "reviewed"
    assert run["not_proven"]


def test_behaviour_changed_on_purpose_retires_its_test(project, model, deliver):
    deliver({"app.py": ADD, "test_app.py": TEST_ADD}, "pytest -q")
    files = {"app.py": BROKEN_ADD, "test_app.py": TEST_ADD.replace("5", "-1")}
    model.script(
        coder=[delivers(files, outdates=["./test_app.py"])],
        tester=[passes("pytest -q", retire=["test_app.py"])],
    )
    run = project.code("Make it subtract.")
    assert (run["assurance"], run["warnings"]) == ("verified", ["retired"])
    assert run["proof"]["retired"] == ["./test_app.py"]


def test_a_renamed_module_replaces_its_check(project, model, deliver):
    deliver({"app.py": ADD}, CHECK_ADD)
    renamed = CHECK_ADD.replace("from app", "from sums")
    model.script(
        coder=[
            calls("delete_file", path="app.py") + delivers({"sums.py": ADD}, outdates=[CHECK_ADD])
        ],
        tester=[passes(renamed, retire=[CHECK_ADD])],
    )
    run = project.code("Rename it.")
    assert (run["status"], run["proof"]["retired"]) == ("delivered", [CHECK_ADD])
    assert [check["command"] for check in project.list("checks")] == [renamed]


def test_a_refactor_is_not_asked_to_fail_when_undone(project, model, deliver):
    deliver({"app.py": ADD}, CHECK_ADD)
    model.script(
        scheduler=[plans(refactor=True)],
        coder=[delivers({"app.py": ADD.replace("a + b", "sum([a, b])")})],
        tester=[passes(CHECK_ADD)],
    )
    assert project.run()["assurance"] == "verified"


def test_a_test_that_fails_once_is_flaky_and_costs_no_rework(project, model):
    # Each try has a fresh sandbox, so only the clock can tell the first from the second.
    def tester(request):
        wait = f"t = {time.time() + margin} - time.time(); time.sleep(max(t, 0))"
        return passes(f'python -c "import time; {wait}; assert t < 0"')

    model.script(tester=tester)
    for margin in (1, 4, 16):  # On a busy machine even the first try can come too late.
        model.script(coder=[delivers({"a.txt": str(margin)})])
        if (run := project.code())["warnings"]:
            break
    assert (run["status"], run["warnings"]) == ("delivered", ["flaky"])
    assert [each["flaky"] for each in project.list("evidence", run)] == [True]


OLD_FAILURE = "\n\ndef test_old():\n    assert False\n"
DOUBLE = "\n\ndef double(a):\n    return a * 2\n"
TEST_DOUBLE = "from app import double\n\n\ndef test_double():\n    assert double(3) == 6\n"


def test_a_test_that_already_failed_is_excused_and_the_rest_still_bind(project, model, deliver):
    project.put({"app.py": ADD, "test_app.py": TEST_ADD + OLD_FAILURE})
    project.add("checks", command="pytest -q")
    run = deliver({"app.py": ADD + DOUBLE, "test_double.py": TEST_DOUBLE}, "pytest -q")
    assert (run["assurance"], run["proof"]["excused"]) == ("verified", ["test_app.py::test_old"])

    model.script(coder=[delivers({"app.py": BROKEN_ADD + DOUBLE}), gives_up()])
    project.code()
    assert "test_add" in model.asked("coder")[-1].section("Findings to resolve")


def test_a_suite_that_stops_at_an_old_failure_costs_verified(project, deliver):
    project.put({"test_old.py": "def test_fine():\n    pass\n" + OLD_FAILURE})
    project.add("checks", command="pytest -qx")
    [limit] = deliver({"app.py": ADD}, CHECK_ADD)["not_proven"]
    assert "What comes after it did not run" in limit


def test_an_excused_failure_does_not_count_as_noticing(project, model):
    project.put({"app.py": ADD, "test_app.py": TEST_ADD + OLD_FAILURE})
    model.script(coder=[delivers({"app.py": ADD + DOUBLE})], tester=always(passes("pytest -q")))
    assert project.code()["reason_code"] == "unproven"


def test_a_whole_check_that_already_failed_costs_verified(project, deliver):
    project.add("checks", command="false")
    run = deliver({"app.py": ADD}, CHECK_ADD)
    assert run["assurance"] == "reviewed"
    assert run["not_proven"] == ["`false` failed before this run, and still does."]


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_javascript_is_verified(deliver):
    test = "require('node:test')('adds', () => assert.equal(require('./add')(2, 3), 5))"
    test = f"const assert = require('node:assert')\n{test}"
    files = {
        "add.js": "function add(a, b) { return a + b }\nmodule.exports = add\n",
        "add.test.js": test,
    }
    assert deliver(files, "node --test")["assurance"] == "verified"


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_page_check_keeps_its_screenshot(project, deliver):
    test = "def test_it(page):\n    page.goto('index.html')\n    assert 'Hi' in page.content()\n"
    run = deliver({"index.html": "<h1>Hi</h1>", "test_page.py": test}, "pytest -q")
    [evidence] = project.list("evidence", run)
    assert len(evidence["screenshots"]) == 1
