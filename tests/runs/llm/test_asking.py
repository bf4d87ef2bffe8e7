"""Retries, the fallback, cut-offs and windows, in real runs."""

import json
import time
from itertools import pairwise

import pytest

from projects.models import StoredRole
from projects.roles import built_in
from runs.protocol.masking import shown
from runs.protocol.steps import Note, ToolResult
from tests.runs.llm.servers import chunk, counted, part, refuses
from tests.support.model import Raw, Says, sse
from tests.support.replies import calls, gives_up, writes

HELLO, LOOK = calls("reply", text="Hello."), calls("search_files")
BUSY = refuses(503, "Busy", {"retry-after-ms": "1"})
TOO_LONG = refuses(400, "Your input exceeds the context window.")
WORDS = "".join(f"word{n} of the line\n" for n in range(300))


def with_role(engine, name, **changes):
    project = engine.project()
    role = next(role for role in built_in() if role.name == name)
    definition = role.model_dump(mode="json") | changes
    StoredRole.objects.create(project=project, name=name, definition=definition)
    return project


def masks(run):
    return [step for step in run.steps if isinstance(step, Note) and step.mask]


def test_it_waits_as_long_as_it_is_told_and_bills_each_try(engine, server):
    times = []

    def at(reply):
        return lambda request: times.append(time.monotonic()) or reply

    server.play(at(refuses(429, "Slow", {"retry-after-ms": "1100"})), at(BUSY), HELLO)
    run = engine.run()
    assert run.status == "answered" and times[1] - times[0] >= 1.1
    assert [entry.failed for entry in run.entries if entry.model] == [True, True, False]


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ([BUSY] * 5, "HTTP 503: Busy"),
        ([refuses(401, "Who?")], "key was refused"),
        ([refuses(429, "Pay", type="insufficient_quota")], "quota is spent"),
        ([refuses(429, "Slow", {"retry-after": "86400"})], "wait of 86,400 s"),
        ([TOO_LONG], "cannot be made to fit"),
    ],
)
def test_it_stops_trying_and_says_why(engine, server, replies, cause):
    server.play(*replies)
    run = engine.run()
    assert run.reason_code == "model_error" and cause in run.reason


def test_the_fallback_takes_over_without_the_first_models_reasoning(engine, server):
    spare = engine.endpoint(model="spare")
    call = chunk("tool_calls", reasoning_content="Mine.", tool_calls=[part("search_files", "{}")])
    server.play(Raw(sse(call)), BUSY, BUSY, BUSY, calls("recall", query="a"), HELLO)
    run = engine.run(project=with_role(engine, "scheduler", fallback=spare.name))
    assert run.status == "answered"
    assert [body["model"] for body in server.bodies] == ["m"] * 4 + ["spare"] * 2
    assert ["Mine." in str(body) for body in server.bodies] == [False] + [True] * 3 + [False] * 2


def test_a_cut_off_is_asked_for_with_more_room_and_then_in_parts(engine, server):
    usage = {"choices": [], "usage": {"prompt_tokens": 900, "completion_tokens": 6000}}
    whole = part("write_file", json.dumps({"path": "a.txt", "content": "half"}))
    cut = Raw(sse(chunk("length", tool_calls=[whole]), usage))
    server.play(cut, cut, refuses(400, "max_tokens is too large"), cut)
    run = engine.run(intent="write_code")
    assert [body.get("max_tokens") for body in server.bodies] == [None, 12_000, 12_000, None]
    assert "smaller parts" in server.bodies[2]["messages"][-1]["content"]
    assert "cut off" in run.reason and not any(isinstance(s, ToolResult) for s in run.steps)


def test_max_output_is_never_passed(engine, server):
    server.play(Says("So", finish="length"), refuses(400, "Invalid max_tokens"))
    assert "max_output" in engine.run(engine.endpoint(max_output=300)).reason
    assert [body["max_tokens"] for body in server.bodies] == [300, 300]


def test_a_filling_window_is_masked_in_few_steps(engine, server):
    rounds = [writes({f"{n}.txt": WORDS}) + calls("read_file", path=f"{n}.txt") for n in range(20)]
    server.pages["/v1/models"] = {"data": [{"id": "m", "max_model_len": 32_000}]}
    server.play(*rounds, gives_up())
    run = engine.run(intent="write_code")
    assert run.reason_code == "gave_up" and 1 <= len(masks(run)) <= 5
    assert max(len(json.dumps(body)) for body in server.bodies) < 32_000 * 3
    sent = [body["messages"] for body in server.bodies]
    assert sum(after[: len(before)] != before for before, after in pairwise(sent)) == len(
        masks(run)
    )
    assert "left out" in sent[-1][2]["tool_calls"][0]["function"]["arguments"]

    # Another worker has only the stored steps, which are whole.
    rebuilt = [step.text for step in shown(run.steps[:-2]) if isinstance(step, ToolResult)]
    assert rebuilt == [m["content"] for m in sent[-1] if m["role"] == "tool"]
    assert rebuilt[-1] == WORDS != rebuilt[1] and run.steps[3].text == WORDS


def test_one_result_larger_than_the_window_is_clipped(engine, server):
    server.play(writes({"a": WORDS * 3}) + calls("read_file", path="a"), gives_up())
    assert engine.run(engine.endpoint(window=4096), intent="write_code").reason_code == "gave_up"
    assert len(json.dumps(server.bodies[1])) < 4096 * 3


def test_a_prompt_that_cannot_fit_is_never_sent(engine, server):
    run = engine.run(engine.endpoint(window=2000, provider="llamacpp"), WORDS * 2)
    assert "window of 2,000 tokens" in run.reason and "--ctx-size" in run.reason
    assert not server.requests


@pytest.mark.parametrize(("last", "code"), [(gives_up(), "gave_up"), (TOO_LONG, "model_error")])
def test_an_overflow_gets_one_attempt_to_shrink(engine, server, last, code):
    server.play(writes({"a": WORDS * 3}), LOOK, TOO_LONG, last)
    assert engine.run(intent="write_code").reason_code == code
    assert len(str(server.bodies[3])) < len(str(server.bodies[2])) / 2


@pytest.mark.parametrize(("provider", "read"), [("ollama", 1500), ("other", 4096)])
def test_a_silent_cut_is_noticed_and_its_reply_not_used(engine, server, provider, read):
    server.play(counted(HELLO, prompt_tokens=read, completion_tokens=5))
    run = engine.run(engine.endpoint(provider=provider), WORDS * 4)
    assert run.reason_code == "model_error" and f"read only {read:,} tokens" in run.reason
    assert ("OLLAMA_CONTEXT_LENGTH" in run.reason) == (provider == "ollama")
    assert run.entries[-1].input_tokens == read

    server.play(HELLO)  # The person has raised it.
    assert engine.run(engine.endpoint(provider=provider), WORDS * 4).status == "answered"


@pytest.mark.parametrize(
    ("counts", "alarm"),
    [
        ([10, 10, 10], False),
        ([2048, 2048, 2048], False),
        ([400, 2040, 4090], False),
        ([1200, 2048, 2048], True),
    ],
    ids=["constant", "constant at a window's size", "rough", "true, and then stuck"],
)
def test_only_believable_usage_raises_the_alarm(engine, server, counts, alarm):
    replies = [writes({"a": WORDS[:3000]}), writes({"b": WORDS * 4}), gives_up()]
    server.play(*(counted(r, prompt_tokens=n) for r, n in zip(replies, counts, strict=True)))
    server.otherwise = gives_up()
    run = engine.run(intent="write_code")
    assert any("cut the prompt" in str(step) for step in run.steps) == alarm
