"""A team that does no coding: digests, emails, extraction and polishing."""

import json

import pytest

from projects.access import TERMINAL, get_project
from projects.errors import Refusal
from projects.models import Project
from runs.operations.start import start_run
from runs.operations.web import set_allowed_hosts, set_search
from tests.support.replies import (
    calls,
    delivers,
    gives_up,
    passes,
)
from tests.support.web import ARTICLES, SCAN, pdf

HARBOUR = ARTICLES["/articles/harbour"][2]
RESEARCH_THEN_WRITE = calls(
    "plan",
    tasks=[
        {"id": 1, "intent": "search_sources", "goal": "Find the news."},
        {"id": 2, "intent": "check_facts", "goal": "Check.", "reviews": 1},
        {"id": 3, "intent": "draft_article", "goal": "Write it up.", "depends_on": [1]},
        {"id": 4, "intent": "check_facts", "goal": "Check.", "reviews": 3},
    ],
)


def fetch(url):
    return calls("fetch_webpage", url=url)


def fact(source, quote=HARBOUR, claim="The harbour is open."):
    return {"claim": claim, "source": source, "quote": quote}


def offered(request):
    return {tool["function"]["name"] for tool in request.body["tools"]}


@pytest.fixture
def attach(project):
    def run(files, intent="extract_facts", **fields):
        row = get_project(TERMINAL, project.slug)
        started = start_run(TERMINAL, row, "Do it.", intent=intent, attachments=files, **fields)
        return project.wait({"id": started.pk})

    return run


def test_a_digest_and_then_one_sentence_reworded(project, model, web):
    moved = web.url("/moved")
    digest = f"# This week\n\nShips are back: the harbour is open again ([source]({moved})).\n"
    more = f"\nMore: {web.url('/articles/tram')}, {web.url('/made-up')}.\n"
    model.script(
        scheduler=[RESEARCH_THEN_WRITE],
        researcher=[
            calls("search_web", query="news") + fetch(web.url("/dead")) + fetch(moved),
            delivers({}, "Trade will grow.", facts=[fact(moved)]),
        ],
        writer=[delivers({"digest.md": digest + more})],
        reviewer=[calls("read_file", path=moved), passes(), passes()],
    )
    run = project.run("Summarise this week's news.")

    assert (run["status"], run["assurance"]) == ("delivered", "reviewed")
    _, dead, page = model.asked("researcher")[1].results
    assert "404" in dead and HARBOUR in page and HARBOUR in model.asked("reviewer")[1].last
    [writer] = model.asked("writer")
    assert "[INFER] Trade will grow.\n[FACT] The harbour is open." in writer.section("Handoffs")
    assert HARBOUR in writer.prompt and "The council discussed" not in writer.text
    assert [each["source"] for each in run["proof"]["facts"]] == [web.url("/articles/harbour")]
    assert run["proof"]["unseen_links"] == [web.url("/made-up")]

    fetched = len(web.requests)
    reword = calls("edit_file", path="digest.md", old="Ships are back", new="Good news")
    model.script(
        writer=[reword + calls("deliver", files=["digest.md"], conclusions="Reworded.")],
        reviewer=[passes()],
    )
    polished = project.run("Reword the opening.", intent="rewrite_text")
    assert (polished["status"], polished["warnings"]) == ("delivered", [])
    assert polished["proof"]["facts"] == run["proof"]["facts"]
    assert HARBOUR[:-1] in model.asked("reviewer")[-1].prompt and len(web.requests) == fetched

    model.script(writer=[delivers({"digest.md": "Nothing happened.\n"})], reviewer=[passes()])
    assert project.run(intent="summarize")["proof"]["facts"] == []


def test_an_email_from_an_intent_and_a_payload(project, model):
    model.script(writer=[delivers({"mail.md": "Dear Ada"})], reviewer=[passes()])
    run = project.run("", intent="draft_email", payload={"to": "Ada"})
    assert (run["status"], project.read("mail.md")) == ("delivered", b"Dear Ada")
    assert model.asked("writer")[0].section("Inputs") == '{"to": "Ada"}'


def test_a_fact_with_no_source_or_other_words_is_sent_back_by_name(project, model, web):
    harbour, tram = web.url("/articles/harbour"), web.url("/articles/tram")
    facts = [
        fact(harbour),
        fact(tram, ARTICLES["/articles/tram"][2], "Only searched for."),
        fact(harbour, "repairs that cost 42 million euros", "Misquoted."),
        fact("inputs/own.md", "I wrote this myself", "Self-cited."),
    ]
    look = calls("search_web", query="tram") + fetch(harbour)
    own = {"inputs/own.md": "I wrote this myself"}
    model.script(researcher=[look + delivers(own, facts=facts), gives_up()])
    run = project.run(intent="search_sources")
    findings = model.asked("researcher")[1].section("Findings to resolve").splitlines()
    assert [line.split('"')[1] for line in findings] == [
        "Only searched for.",
        "Misquoted.",
        "Self-cited.",
    ]
    assert project.list("envelopes", run)[0]["handoff_summary"].count("[FACT]") == 1


def test_research_that_is_the_whole_run_must_leave_a_file(project, model, web):
    page = web.url("/articles/harbour")
    model.script(
        researcher=[
            fetch(page) + delivers({}, facts=[fact(page)]),
            delivers({"notes.md": "Open."}),
        ],
        reviewer=[passes()],
    )
    run = project.run(intent="search_sources")
    assert (run["status"], len(run["proof"]["facts"])) == ("delivered", 1)


def test_web_tools_are_offered_only_where_they_work(project, model, web):
    model.script(researcher=[fetch(web.url("/")), *[gives_up()] * 2])
    set_search(TERMINAL, "")
    set_allowed_hosts(TERMINAL, [])
    project.run(intent="search_sources")
    Project.objects.filter(slug=project.slug).update(web_access=False)
    project.run(intent="search_sources")
    no_search, refused, no_web = model.requests
    assert offered(no_search) & {"search_web", "fetch_webpage"} == {"fetch_webpage"}
    assert refused.last.startswith("Error:") and web.requests == []
    assert "fetch_webpage" not in offered(no_web)


def test_extraction_is_held_to_the_schema_and_accounts_for_each_attachment(project, model, attach):
    files = [
        ("a.pdf", pdf("Invoice total 12 euros")),
        ("scan.pdf", pdf(SCAN)),
        ("C:\\Users\\ada\\long.txt", b"line\n" * 10),
        ("skipped.txt", b"never opened"),
        ("rows.csv", "\ufeffPrices\r\nname;cost\r\nTee;1,50\r\n".encode()),
        ("script.txt", b"opened by a script"),
    ]
    look = [("read_file", {"path": f"inputs/{name}"}) for name in ("a.pdf", "scan.pdf", "rows.csv")]
    look += calls("read_file", path="inputs/long.txt", end=4)
    look += calls("run", command="wc -w inputs/scr*")
    facts = [fact("a.pdf", "total 12 euros")]
    model.script(
        researcher=[
            look,
            delivers({"out.json": '[{"total": "12"}]'}, facts=facts),
            delivers({"out.json": '[{"total": 12}]'}),
        ],
        reviewer=[passes()],
    )
    run = attach(files, schema={"items": {"properties": {"total": {"type": "number"}}}})

    invoice, scan, rows, *_ = model.asked("researcher")[1].results
    assert "Invoice total 12" in invoice and "cannot be read" in scan
    assert rows.endswith("Prices\nname;cost\nTee;1,50\n")
    assert "$[0].total: '12' is not of type 'number'" in model.asked("researcher")[2].prompt
    assert json.loads(project.read("out.json")) == [{"total": 12}]
    assert [(each["path"], each["status"]) for each in run["proof"]["attachments"]] == [
        ("inputs/a.pdf", "read"),
        ("inputs/scan.pdf", "unreadable"),
        ("inputs/long.txt", "partly read"),
        ("inputs/skipped.txt", "not read"),
        ("inputs/rows.csv", "read"),
        ("inputs/script.txt", "read"),
    ]
    assert run["warnings"] == ["unread_attachments"]
    assert "inputs/skipped.txt: not read" in model.asked("reviewer")[0].section("Attachments")


def test_an_attachment_never_replaces_another(project, model, attach):
    model.script(researcher=[gives_up()] * 2)
    attach([("a.txt", b"one"), ("a.txt", b"two")])
    attach([("a.txt", b"two"), ("a.txt", None)])
    assert model.requests[1].section("Attachments").split() == ["inputs/a-2.txt", "inputs/a.txt"]
    assert (project.read("inputs/a.txt"), len(project.list("revisions"))) == (b"one", 1)


@pytest.mark.parametrize("schema", [{"type": "thing"}, {"items": {"$ref": "other.json"}}])
def test_a_schema_that_cannot_judge_is_refused_at_once(attach, schema):
    with pytest.raises(Refusal, match="The schema"):
        attach([], schema=schema)
