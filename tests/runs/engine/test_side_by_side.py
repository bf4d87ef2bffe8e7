import threading

from tests.support.model import Held
from tests.support.replies import (
    always,
    calls,
    delivers,
    gives_up,
    passes,
    plans,
)

LINES = "".join(f"line {number}\n" for number in range(20))


def by_goal(**replies):
    """Both coders must be in a model call at once. A rework gets the reply `rework`."""
    both = threading.Barrier(2, timeout=20)

    def coder(request):
        if request.section("Findings to resolve"):
            return replies["rework"]
        both.wait()
        return replies[request.section("Your goal")]

    return coder


def edits(old, new):
    edit = calls("edit_file", path="notes.txt", old=old, new=new)
    return edit + calls("deliver", files=["notes.txt"], conclusions="Edited.")


def test_independent_tasks_run_at_once_and_merge_into_one_commit(project, model):
    project.put({"notes.txt": LINES})
    coder = by_goal(a=edits("line 2\n", "two\n"), b=edits("line 17\n", "seventeen\n"))
    model.script(scheduler=[plans("a", "b")], coder=coder, tester=always(passes()))
    assert project.run()["status"] == "delivered"
    merged = LINES.replace("line 2\n", "two\n").replace("line 17\n", "seventeen\n")
    assert project.read("notes.txt") == merged.encode()
    assert len(project.list("revisions")) == 2


def test_a_conflict_is_rework_and_its_markers_never_reach_the_head(project, model):
    project.put({"notes.txt": LINES})

    def rework(request):
        if "marker." in request.prompt and "still holds" in request.prompt:
            return delivers({"notes.txt": "both\n"})
        return calls("deliver", files=["notes.txt"], conclusions="Left as it is.")

    coder = by_goal(a=edits("line 2\n", "A\n"), b=edits("line 2\n", "B\n"), rework=rework)
    model.script(scheduler=[plans("a", "b")], coder=coder, tester=always(passes()))
    assert project.run()["status"] == "delivered"
    assert "also changed notes.txt" in model.asked("coder")[2].prompt
    assert project.read("notes.txt") == b"both\n"


def test_tasks_that_pass_alone_and_fail_together_are_reopened(project, model):
    project.put({"a.txt": "0", "b.txt": "0"})
    project.add("checks", command="grep -q 0 a.txt b.txt")
    coder = by_goal(
        a=delivers({"a.txt": "1"}),
        b=delivers({"b.txt": "1"}),
        rework=delivers({"a.txt": "10", "b.txt": "10"}),
    )
    model.script(scheduler=[plans("a", "b")], coder=coder, tester=always(passes()))
    assert project.run()["status"] == "delivered"
    assert "grep -q 0" in model.asked("coder")[2].section("Findings to resolve")
    assert project.read("a.txt") == b"10"


def test_a_persons_edit_during_the_run_is_kept_and_the_merge_is_judged(project, model):
    project.put({"notes.txt": LINES})
    held = Held(passes("! grep -q forbidden notes.txt"))
    model.script(
        coder=[edits("line 2\n", "two\n"), edits("forbidden", "allowed")],
        tester=[held, passes()],
    )
    run = project.start(intent="write_code")
    held.wait()
    project.put({"notes.txt": LINES + "forbidden\n", "theirs.txt": "kept"})
    held.release()
    assert project.wait(run)["status"] == "delivered"
    assert project.read("notes.txt") == (LINES.replace("line 2\n", "two\n") + "allowed\n").encode()
    assert project.read("theirs.txt") == b"kept"


def test_a_persons_conflicting_edit_goes_to_the_producer(project, model):
    project.put({"notes.txt": LINES})
    held = Held(passes())
    model.script(
        coder=[edits("line 2\n", "two\n"), calls("read_file", path="notes.txt"), gives_up()],
        tester=[held],
    )
    run = project.start(intent="write_code")
    held.wait()
    project.put({"notes.txt": LINES.replace("line 2\n", "mine\n")})
    held.release()
    assert project.wait(run)["reason_code"] == "gave_up"
    assert "mine\n=======\ntwo\n" in model.asked("coder")[2].last
    assert project.api.post(f"runs/{run['id']}/adopt/").status_code == 409
