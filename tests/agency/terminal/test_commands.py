"""The commands beside a running server."""

import json
import signal

import pytest

from tests.support.model import KEY, Held, Raw, Says
from tests.support.replies import ADD, CHECK_ADD, calls, delivers, gives_up, passes, plans
from tests.support.site import agency, cancel_runs, environment
from tests.support.terminal import Terminal, blocked, succeeds

HELLO = calls("reply", text="Hello.")
ASKS = calls("ask_user", question="Which colour?")


@pytest.fixture
def name(request, site, model):
    """A project's name."""
    name = request.node.name[5:45].replace("_", "-").strip("-")
    yield name
    cancel_runs(project__name=name)


def latest(name):
    from runs.models import Run

    return Run.objects.filter(project__name=name).latest("number")


def test_a_request_and_its_follow_up_into_one_folder(site, model, name, new_api, tmp_path):
    model.script(
        scheduler=[plans(), plans()],
        coder=[delivers({"app.py": ADD, "notes.txt": "one"}), delivers({"notes.txt": "two"})],
        tester=[passes(CHECK_ADD), passes()],
    )
    first = succeeds(site.command("run", name, "Add.", "--check", CHECK_ADD, "--out", tmp_path))
    assert "write_file app.py" in first.stderr
    parts = [
        "delivered (verified)",
        "Reply",
        "Assurance",
        "added   app.py",
        "Bill",
        "coder",
        "total",
    ]
    assert sorted(parts, key=first.stdout.index) == parts
    assert latest(name).unattended and latest(name).checks[0]["command"] == CHECK_ADD

    (tmp_path / "app.py").write_text("mine")
    arguments = ["run", name, "--json", "-", "--out", tmp_path]
    second = succeeds(site.command(*arguments, typed="再来\nagain"))
    run = json.loads(second.stdout)
    assert {**run, "url": site.url + run["url"]} == new_api(admin=True).get(
        f"runs/{run['id']}/"
    ).json()
    assert latest(name).request == "再来\nagain"
    assert {f.name: f.read_text() for f in tmp_path.iterdir()} == {
        "app.py": "mine",
        "notes.txt": "two",
    }

    (tmp_path / "notes.txt").write_text("mine too")
    third = site.command("show", name, "--diff", "--out", tmp_path)
    assert third.returncode == 1 and "notes.txt: yours differs" in third.stderr
    assert (tmp_path / "notes.txt").read_text() == "mine too"


def test_a_failed_run_is_continued_and_adopted(site, model, name, tmp_path):
    model.script(
        scheduler=[plans()], coder=[delivers({"a.txt": "a"})], tester=[gives_up("No way.")]
    )
    failed = site.command("run", name, "Write.", "--out", tmp_path / "out")
    assert failed.returncode == 1 and not (tmp_path / "out").exists()
    assert "No way." in failed.stdout and f"agency adopt {name} 1" in failed.stdout

    model.script(coder=[delivers({"a.txt": "b"})], tester=[gives_up()])
    assert site.command("run", name, "--continue", "1").returncode == 1
    assert (latest(name).continues.number, latest(name).request) == (1, "Write.")
    succeeds(site.command("adopt", name, "2"))
    assert "+b" in succeeds(site.command("show", name, "--diff", "--out", tmp_path)).stdout
    assert (tmp_path / "a.txt").read_text() == "b"
    listed = succeeds(site.command("list", name)).stdout
    assert "failed (a role said that it cannot be done)" in listed and "failed, adopted" in listed


def test_a_refusal_leaves_no_project(site, name, tmp_path):
    from projects.models import Project

    (tmp_path / "file").touch()
    for arguments, message in [
        (["run", name, " "], "The request is empty."),
        (["run", name, "Go.", "--out", tmp_path / "file/out"], "Not a directory"),
        (["run", name, "--continue", "1"], "There is no project named"),
        (["schedule", "add", name, "often", "Go."], "five fields"),
    ]:
        refused = site.command(*arguments)
        assert (refused.returncode, refused.stdout) == (1, "")
        assert message in refused.stderr and "Traceback" not in refused.stderr
    assert not Project.objects.filter(name=name).exists()


def test_a_model_cannot_drive_the_terminal(site, model, name):
    text = "\x1b]0;title\x07\x9b2J\rover\u202e [bold]x[/nope] :smile:"
    model.script(scheduler=[Says(text, calls("reply", text=text))])
    with Terminal(site.env, "run", name, "Hi") as terminal:
        assert terminal.end() == 0
    assert "[bold]x[/nope] :smile:" in terminal.text
    assert not any(
        active in terminal.text for active in ("\x1b]", "\x07", "\x9b", "\rover", "\u202e")
    )


def test_questions_and_approvals_are_asked_inline(site, model, name):
    succeeds(site.command("approvals", name, "--plan", "always", "--result", "always"))
    model.script(
        scheduler=[ASKS, plans("Paint it.")],
        coder=[delivers({"a.txt": "blue"}), delivers({"a.txt": "navy"})],
        tester=[passes(), passes()],
    )
    with Terminal(site.env, "run", name, "Paint.") as terminal:
        terminal.answer("Your answer:", "Blue")
        terminal.expect("1. write_code: Paint it.")
        terminal.expect("Approve the plan?")
        succeeds(site.command("approve", name, "1"))
        terminal.expect("settled elsewhere")
        terminal.answer("Approve the result?", "diff")
        terminal.expect("+blue")
        terminal.answer("Approve the result?", "no")
        terminal.answer("Approve the result?", "Darker")
        terminal.answer("Approve the result?", "yes")
        assert terminal.end() == 0
    assert model.asked("scheduler")[1].last == "Blue"
    assert "Darker" in model.asked("coder")[1].text
    assert latest(name).messages.count() == 2


def test_a_run_queued_behind_a_waiting_one_says_so(site, model, name):
    model.script(scheduler=[ASKS, HELLO, HELLO])
    with Terminal(site.env, "run", name, "First") as first:
        first.expect("Your answer:")
        first.type("\x04")
        assert first.end() == 1 and ": waiting for an answer" in first.text
    with Terminal(site.env, "watch", name) as watcher:
        watcher.expect("Your answer:")
        watcher.type("\x03")
        assert watcher.end() == 130 and latest(name).status == "waiting"
    with Terminal(site.env, "run", name, "Second") as second:
        second.expect("Queued behind run 1, which waits for a person")
        second.expect(f"agency say {name} 1")
        assert "Answered run 1" in succeeds(site.command("say", name, "1", "Red")).stdout
        assert second.end() == 0


def test_cancelling_from_another_terminal(site, model, name):
    model.script(scheduler=[held := Held(HELLO)])
    with Terminal(site.env, "run", name, "Hi") as terminal:
        held.wait()
        succeeds(site.command("cancel", name, "1"))
        assert terminal.end() == 1 and "cancelled" in terminal.text
    held.release()


def test_a_lost_terminal_leaves_the_run_going(site, model, name):
    model.script(scheduler=[held := Held(HELLO)])
    with Terminal(site.env, "run", name, "Hi") as terminal:
        held.wait()
        terminal.expect("sent plan")
        terminal.process.send_signal(signal.SIGHUP)
        assert terminal.end() == 129
    held.release()
    assert "Hello." in succeeds(site.command("watch", name)).stdout


def test_its_own_endpoint_serves_only_its_own_run(site, model, name):
    model.script(scheduler=[HELLO, HELLO])
    succeeds(agency({**site.env, "AGENCY_MODEL": "mine"}, "run", name, "Hi"))
    half = succeeds(agency({**site.env, "AGENCY_MODEL": ""}, "run", name, "Hi"))
    assert "AGENCY_MODEL does not name a model" in half.stderr
    assert [request.body["model"] for request in model.requests] == ["mine", "scripted"]


def test_schedules(site, name):
    arguments = ["add", name, "0 8 29 2 *", "Leap.", "--zone", "Asia/Tokyo"]
    assert "-02-29 08:00 Asia/Tokyo" in succeeds(site.command("schedule", *arguments)).stdout
    row = succeeds(site.command("schedule", "list", name)).stdout.splitlines()[1]
    assert "Leap." in row
    succeeds(site.command("schedule", "remove", name, row.split()[0]))
    assert "no schedules" in succeeds(site.command("schedule", "list", name)).stderr


def test_a_token_is_all_that_is_printed(site):
    token = succeeds(site.command("token", "from-terminal")).stdout.removesuffix("\n")
    with site.client(token) as api:
        assert api.get("projects/").status_code == 200


def test_the_doctor_tests_the_sites_model(site, model):
    model.script(doctor=[calls("ready")])
    found = succeeds(agency(environment(site.env["AGENCY_HOME"]), "doctor")).stdout
    assert [line.count(" ok: ") for line in found.splitlines()] == [1, 1, 1]


@pytest.mark.parametrize(
    ("reply", "cure"),
    [
        (Raw(json.dumps({"error": {"message": f"Bad {KEY}"}}), 401), "Check OPENAI_API_KEY."),
        (Says("I am ready."), "Choose a model that can call tools"),
    ],
)
def test_the_doctor_reports_every_fault(model, tmp_path, reply, cure):
    model.script(doctor=lambda request: reply)
    env = environment(tmp_path, **model.environment, DATABASE_URL="nonsense", **blocked(tmp_path))
    found = agency(env, "doctor")
    assert (found.returncode, found.stderr) == (1, "")
    for part in ("DATABASE_URL must look like", "The sandbox could not start", cure):
        assert part in found.stdout
    assert KEY not in found.stdout
