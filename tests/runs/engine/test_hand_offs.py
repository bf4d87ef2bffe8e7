"""Roles suggest; the orchestrator decides."""

import random

import pytest

from projects.access import TERMINAL, get_project
from projects.roles import make_role
from runs.models import Envelope
from runs.operations.roles import save_role
from tests.support.model import Held, Raw, Says
from tests.support.replies import (
    always,
    calls,
    delivers,
    gives_up,
    passes,
    rejects,
    writes,
)

TOOLS = ["read_file", "write_file", "ask_for_help", "give_up", "deliver"]


@pytest.fixture
def add_role(project):
    def add(name, *capabilities, **fields):
        usual = {"tools": TOOLS, "review_intent": "check_facts", "prompt": f"You are the {name}."}
        role = make_role({"name": name, "capabilities": capabilities, **usual, **fields})
        save_role(TERMINAL, get_project(TERMINAL, project.slug), role)

    return add


def route_of(project, run):
    return [each["to"] for each in project.list("envelopes", run)]


def test_work_that_is_passed_on_is_one_draft_with_its_last_producers_review(project, model):
    model.script(
        coder=[delivers({"data.txt": "7"}, "Counted.", next_intent="draft_email")],
        writer=[delivers({"mail.md": "Six."}), delivers({"mail.md": "Seven."})],
        reviewer=[rejects("It is seven."), passes()],
    )
    run = project.code()
    assert route_of(project, run) == ["coder", "writer", "reviewer", "writer", "reviewer"]
    assert "Counted." in model.asked("writer")[0].section("Handoffs")
    provenances = [each["provenance"] for each in project.list("envelopes", run)]
    assert (provenances[1], provenances[3]) == (["coder", "writer"], ["writer"])
    assert (project.read("data.txt"), project.read("mail.md")) == (b"7", b"Seven.")


def test_two_roles_that_suggest_each_other_end_with_a_warning_and_a_todo(project, model):
    model.script(
        coder=[delivers({"a.md": "code"}, next_intent="summarize")],
        writer=[delivers({"a.md": "prose"}, next_intent="write_code", next_step="Add a chart.")],
        reviewer=[passes()],
    )
    run = project.code()
    assert (run["status"], run["warnings"]) == ("delivered", ["cycle_warning"])
    assert [(todo["intent"], todo["note"]) for todo in run["proof"]["todos"]] == [
        ("write_code", "Add a chart.")
    ]
    assert project.read("a.md") == b"prose"


def test_an_intent_that_nobody_has_is_unresolved(project, model):
    model.script(coder=[delivers({"a.md": "a"}, next_intent="paint")], tester=[passes()])
    assert project.code()["warnings"] == ["endpoint_unresolved"]


def test_a_step_that_the_plan_has_is_not_taken_twice(project, model):
    model.script(coder=[delivers({"a.md": "a"}, next_intent="test_code")], tester=[passes()])
    run = project.code()
    assert (route_of(project, run), run["warnings"]) == (["coder", "tester"], [])


def test_a_chain_stops_at_four_and_its_handoffs_do_not_grow(project, model, add_role):
    for number in range(6):
        add_role(f"r{number}", f"do_{number}")
        long = {
            "risks": "risk " * 500,
            "next_step": "step " * 500,
            "next_intent": f"do_{number + 1}",
        }
        reply = delivers({"a.md": str(number)}, f"secret{number} " * 500, **long)
        model.script(**{f"r{number}": always(reply)})
    model.script(reviewer=[passes()])
    run = project.run(intent="do_0")
    assert route_of(project, run) == ["r0", "r1", "r2", "r3", "reviewer"]
    assert run["warnings"] == ["cycle_warning"]
    for envelope in project.list("envelopes", run)[:4]:
        summary = envelope["handoff_summary"]
        assert len(summary) <= 800 and "\nRisks: risk" in summary and "\nNext step: step" in summary
    assert len({len(request.prompt) for request in model.requests[1:4]}) == 1
    assert "secret1" not in model.asked("r3")[0].text


@pytest.mark.parametrize(
    "ask",
    [
        calls("ask_for_help", intent="test_code", request="Is it right?"),
        calls("ask_for_help", intent="Tester", request="Is it right?"),
        Says("Is it right? [请求协作:tester]"),
        Says("Is it right? 【请求协作：ｔｅｓｔｅｒ】"),
    ],
)
def test_a_helpers_answer_returns_and_nothing_else_does(project, model, ask):
    look = calls("run", command="echo hidden-$((6*7))") + calls(
        "ask_for_help", intent="writer", request="?"
    )
    model.script(
        coder=[writes({"a.txt": "a"}), ask, calls("deliver", files=["a.txt"], conclusions="Done.")],
        tester=[look, writes({"a.txt": "b", "test_b.py": "b"}) + passes(), passes()],
    )
    run = project.code()
    assert "Is it right?" in model.asked("tester")[0].section("Your goal")
    assert "no tool 'ask_for_help'" in model.asked("tester")[1].last
    assert "It works." in model.asked("coder")[2].last
    assert "hidden-42" not in model.asked("coder")[2].text
    assert route_of(project, run) == ["coder", "tester", "tester"], "its verdict accepts nothing"
    assert (project.read("a.txt"), project.read("test_b.py")) == (b"a", None)


def test_a_helper_that_gives_up_does_not_end_the_run(project, model):
    def ask(intent):
        return calls("ask_for_help", intent=intent, request="Well?")

    model.script(
        coder=[ask("writer") + ask("paint") + ask("coder"), delivers({"a.txt": "a"})],
        writer=[gives_up("No idea.")],
        tester=[passes()],
    )
    assert project.code()["status"] == "delivered"
    gave_up, unresolved, itself = model.asked("coder")[1].results
    assert "No idea." in gave_up and "endpoint_unresolved" in unresolved and "cycle" in itself


def test_the_next_role_by_priority_takes_over_from_one_that_fails(project, model, add_role):
    add_role("first", "summarize", priority=5)
    model.script(first=[Raw("{}", 400)], writer=[delivers({"a.md": "a"})], reviewer=[passes()])
    assert route_of(project, project.run(intent="summarize")) == ["first", "writer", "reviewer"]
    model.script(first=[gives_up()])
    assert route_of(project, project.run(intent="summarize")) == ["first"]


def test_a_role_past_its_deadline_is_replaced(project, model, add_role):
    add_role("slow", "summarize", priority=5, deadline=1)
    held = Held(gives_up())
    model.script(slow=always(held), writer=[delivers({"a.md": "a"})], reviewer=[passes()])
    run = project.run(intent="summarize")
    held.release()
    assert run["status"] == "delivered"
    assert "deadline" in project.list("envelopes", run)[0]["handoff_summary"]


def test_a_payload_is_trimmed_to_the_role_and_goes_to_one_that_can_take_it(
    project, model, add_role
):
    add_role("small", "summarize", priority=5, max_payload_size=500, input_fields=["inputs"])
    project.add("checks", command="true")
    model.script(small=[gives_up()], writer=[gives_up()])
    project.run("Short.", intent="summarize", payload={"text": "word " * 1000})
    [small] = model.asked("small")
    assert len(small.section("Inputs")) < 600 and ".envelope/inputs" in small.prompt
    assert "Checks" not in small.prompt
    project.run("Long. " * 200, intent="summarize")
    assert model.asked("writer")[0].section("Request") == "Long. " * 200


def test_a_run_keeps_the_roles_that_it_started_with(project, model, add_role):
    add_role("poet", "write_poem", prompt="You are the poet. Old.")
    held = Held(rejects("Again."))
    model.script(poet=[delivers({"a.md": "a"}), gives_up(), gives_up()], reviewer=[held])
    run = project.start(intent="write_poem")
    held.wait()
    add_role("poet", "write_poem", prompt="You are the poet. New.")
    held.release()
    project.wait(run)
    project.run(intent="write_poem")
    assert ["New." in request.system for request in model.asked("poet")] == [False, False, True]


@pytest.mark.parametrize("seed", range(6))
def test_whatever_roles_suggest_each_run_ends_within_its_limits(project, model, add_role, seed):
    dice = random.Random(seed)
    names = [f"r{number}" for number in range(6)]
    for name in names:
        add_role(name, f"do_{name}", dice.choice(["do_x", "do_y"]), max_rounds=6)
    targets = [*names, *(f"do_{name}" for name in names), "do_x", "plan", "check_facts", "nothing"]

    def suggest(finish):
        def play(request):
            target = dice.choice(targets)
            ask = calls("ask_for_help", intent=target, request="Help.")
            signal = Says(f"[请求协作:{target}]")
            return dice.choices([ask, signal, finish(target)], [2, 1, 5])[0]

        return play

    produce = suggest(lambda target: delivers({"a.md": str(dice.random())}, next_intent=target))
    review = suggest(lambda target: dice.choice([passes(), rejects("No.")]))
    model.script(reviewer=review, **dict.fromkeys(names, produce))
    run = project.run(intent="do_r0")

    assert run["status"] == "delivered" or run["reason_code"] in ("rework_limit", "role_failed")
    envelopes = Envelope.objects.filter(run=run["id"])
    for envelope in envelopes:
        assert len(set(envelope.provenance)) == len(envelope.provenance)
        assert envelope.attempt <= 4 and len(envelope.handoff) <= 800
        helpers = envelopes.filter(helps__startswith=f"{envelope.pk}.")
        assert len({helper.helps for helper in helpers}) <= (0 if envelope.helps else 4)
        if envelope.task_number == 1 and not envelope.helps:
            assert len(envelope.provenance) <= 4
