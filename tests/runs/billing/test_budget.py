import pytest

from projects.budget import parse_budget
from projects.errors import Refusal
from tests.support.browser import Visitor
from tests.support.model import Held
from tests.support.replies import always, calls, delivers, passes, plans, writes
from tests.support.site import ok, until
from tests.support.terminal import Terminal, succeeds
from tests.support.usage import using

WRITES = writes({"a.txt": "a"})
DELIVERS = calls("deliver", files=["a.txt"], conclusions="Done.")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("500000", "500,000 tokens"),
        ("1.5M", "1,500,000 tokens"),
        ("２０ｋ tokens", "20,000 tokens"),
        ("$5", "$5.00"),
        ("1,000.125 USD", "$1,000.125"),
    ],
)
def test_a_budget_reads_as_it_is_shown(text, shown):
    assert str(parse_budget(text)) == shown and parse_budget(shown) == parse_budget(text)


@pytest.mark.parametrize("text", ["", "0", "-5", "2.5", "1,5", "$0", "$1e9", "9" * 200, "5 euros"])
def test_what_is_not_a_budget(text):
    with pytest.raises(Refusal, match="budget"):
        parse_budget(text)


def test_every_run_has_one(api, project, model):
    model.script(scheduler=always(calls("reply", text="Hello.")))
    assert project.run()["budget"] == {"tokens": 5_000_000}
    assert ok(api.patch(project.path, json={"budget": {"usd": 2.5}})).json()["budget"]["usd"] == 2.5
    assert project.run(budget=None)["budget"] == {"usd": 2.5}
    assert project.run(budget=90_000)["budget"] == {"tokens": 90_000}
    wrong = [0, -1, 1.5, True, "5", 10**30, [], {}, {"usd": 0}, {"usd": "1"}, {"eur": 1}]
    for budget in [*wrong, {"usd": 1, "tokens": 1}]:
        refused = api.post(f"{project.path}runs/", json={"request": "Hi", "budget": budget})
        assert list(refused.json()["error"]["fields"]) == ["budget"], budget


def test_it_waits_with_its_draft_until_the_budget_is_raised(api, project, model):
    model.script(coder=[using(WRITES, 9000, 1000), DELIVERS], tester=[passes()])
    run = project.code(budget=10_000)
    assert (run["status"], run["waiting_for"]) == ("waiting", "budget")
    assert ok(api.get(f"runs/{run['id']}/files/a.txt")).text == "a"

    project.act(run, "messages", text="Please go on.")
    assert api.post(f"runs/{run['id']}/approve/").status_code == 409
    small = api.post(f"runs/{run['id']}/budget/", json={"budget": 10_000})
    assert "has used 10,000 tokens already" in small.text
    kinds = [event["kind"] for event in project.list("events", run)]
    assert kinds[-2:] == ["run.waiting", "run.message"] and len(model.requests) == 1

    assert project.act(run, "budget", budget={"tokens": 100_000})["status"] == "running"
    assert project.wait(run)["status"] == "delivered"
    assert "Please go on." in model.asked("coder")[1].last
    assert api.post(f"runs/{run['id']}/budget/", json={"budget": 10**6}).status_code == 409


@pytest.mark.parametrize("usage", [{"sent": 5000, "cost": 0.5}, {"sent": 50_000}])
def test_money_bounds_an_unattended_run_even_if_its_price_is_unknown(project, model, usage):
    model.script(coder=[using(writes({"a.txt": text}), **usage) for text in "ab"])
    run = project.code(budget={"usd": 1}, unattended=True)
    assert (run["status"], run["reason_code"]) == ("failed", "budget") and "$1.00" in run["reason"]
    assert run["bill"]["usd"] == (1 if "cost" in usage else None)
    model.script(coder=[DELIVERS], tester=[passes()])
    assert project.run(continues=run["id"])["status"] == "delivered"
    assert project.read("a.txt") == b"b"


@pytest.mark.parametrize("raised_meanwhile", [False, True])
def test_parallel_tasks_share_it_and_keep_their_calls(api, project, model, raised_meanwhile):
    slow = Held(using(delivers({"b.txt": "b"}), 5000))

    def coder(request):
        if request.turn:
            return DELIVERS
        if request.section("Your goal") == "b":
            return slow
        slow.wait()
        return using(WRITES, 20_000)

    model.script(scheduler=[using(plans("a", "b"), 5000)], coder=coder, tester=always(passes()))
    run = project.start(budget=24_000)
    until(lambda: any(e["kind"] == "tool.used" for e in project.list("events", run)))
    if raised_meanwhile:
        project.act(run, "budget", budget=500_000)
    slow.release()
    if not raised_meanwhile:
        waiting = project.wait(run)
        assert (waiting["waiting_for"], waiting["bill"]["tokens"]) == ("budget", 30_000)
        assert len(model.requests) == 3
        project.act(run, "budget", budget=500_000)
    assert project.wait(run)["status"] == "delivered"
    assert len(model.asked("coder")) == 3 and project.read("b.txt") == b"b"


def test_past_80_percent_new_envelopes_go_to_the_lighter_one_and_stay(project, model, other, add):
    add(name="small", is_lighter=True)
    asks = calls("ask_user", question="Which?")
    model.script(coder=[using(WRITES, 80_000), asks, DELIVERS])
    other.script(tester=[asks, passes()])
    run = project.code(budget=100_000)
    project.act(run, "messages", text="The coder stays where it began.")
    assert project.wait(run)["waiting_for"] == "answer"
    project.act(run, "budget", budget=10**7)
    project.act(run, "messages", text="So does the tester.")
    assert project.wait(run)["status"] == "delivered"
    told = [e["text"] for e in project.list("events", run) if e["kind"] == "envelope.lightened"]
    assert told == ["gave the tester the lighter small, to save budget"]


def test_on_the_pages(site, api, project, model):
    visitor, home = Visitor(site, api.username), f"/{project.path}"
    visitor.submit(f"{home}settings/", "save", name="A", approve_result="never", budget="$3")
    assert ok(api.get(project.path)).json()["budget"] == {"usd": 3}
    refused = visitor.post(home, "request", text="My long request", budget="lots")
    assert refused.status_code == 400 and "My long request" in refused.text

    model.script(scheduler=[using(calls("recall", query="a"), 6000), calls("reply", text="Hi.")])
    page = visitor.submit(home, "request", text="Hi", budget="5k")
    run = project.wait({"id": page.split("/")[2]})
    assert "has used 6,000 tokens of its 5,000 tokens" in visitor.read(page)
    assert "Run 1 has used up its budget" in visitor.read(home)
    visitor.submit(page, "budget", budget="50k")
    assert project.wait(run)["status"] == "answered"


def test_in_the_terminal(site, project, model):
    looks = [using(calls("recall", query=query), 6000) for query in "ab"]
    model.script(scheduler=[*looks, calls("reply", text="Hi.")])
    with Terminal(site.env, "run", project.slug, "Hi", "--budget", "5k") as terminal:
        terminal.answer("A new total", "yes")
        terminal.expect("Give the budget in tokens")
        terminal.answer("A new total", "10k")
        terminal.expect("It has used 12,000 tokens of its 10,000 tokens")
        raised = succeeds(site.command("budget", project.slug, "1", "--set", "5usd"))
        assert "of $5.00" in raised.stdout and terminal.end() == 0
