"""The three ways to talk, with each provider's habits."""

import json
from decimal import Decimal

import pytest

from runs.llm.exchange import ModelError, Usage
from runs.llm.providers import PROVIDERS, provider_of
from runs.protocol.steps import Call, Note, Reply, ToolResult, dump_step, load_step
from tests.runs.llm.servers import as_json, chunk, counted, part, refuses, responds
from tests.support.model import Raw, Says, sse

WRITE = [("write_file", {"path": "a", "content": "x"})]
THOUGHT = {
    "type": "reasoning",
    "id": "rs_1",
    "summary": [{"text": "Hm."}],
    "encrypted_content": "E",
}
SAID = {"type": "message", "id": "m_1", "phase": "commentary", "content": [{"text": "Writing."}]}


def answered(reply):
    stored = load_step(json.loads(json.dumps(dump_step(reply), sort_keys=True)))
    return [stored, *(ToolResult(call_id=call.id, text="Done.") for call in reply.calls)]


def made(done):
    return [(call.name, json.loads(call.arguments)) for call in done.reply.calls]


def test_a_provider_is_known_by_its_domain_only():
    for row in PROVIDERS.values():
        assert provider_of(row.base_url) is row or not (row.needs_key and row.base_url)
    assert provider_of("https://ours.openai.azure.com/openai/v1/").key == "azure"
    assert provider_of("http://box:11434/v1").key == "ollama"
    for address in ("https://api.openai.com.example/v1", "https://notopenrouter.ai", "http://["):
        assert provider_of(address).key == "other"


@pytest.mark.parametrize(
    ("provider", "sent"),
    [
        ("azure", {"max_completion_tokens": 500}),
        ("deepseek", {"max_tokens": 500}),
        ("dashscope", {"max_tokens": 500, "parallel_tool_calls": True}),
    ],
)
def test_a_request_holds_only_what_its_provider_takes(ask, server, provider, sent):
    server.play(WRITE)
    ask(provider=provider, limit=500)
    usual = ("model", "messages", "tools", "stream", "stream_options")
    assert {k: v for k, v in server.bodies[0].items() if k not in usual} == sent


@pytest.mark.parametrize(
    "parts",
    [
        [part("a", '{"n": 1}'), part("a", '{"n": 2}')],
        [part("a", "", index=0), part(None, '{"n": 1}', index=0), part("a", '{"n": 2}', index=0)],
        [part("a", '{"n"', id="x"), part("a", ": 1}", id="x"), part("a", '{"n": 2}', id="y")],
        [part("a", index=0), part("a", '{"n": 2}', index=1), part("", '{"n": 1}', index=0)],
        [part("a", {"n": 1}, index=0, id="x"), part("a", {"n": 2}, index=1, id="x")],
    ],
    ids=["no index", "one index", "name repeated", "interleaved", "objects and one id"],
)
def test_calls_are_told_apart(ask, server, parts):
    filtered = {"model": "", "choices": [{"delta": None}]}
    server.play(Raw(sse(filtered, *(chunk(tool_calls=[p]) for p in parts), chunk("stop"))))
    done = ask()
    assert made(done) == [("a", {"n": 1}), ("a", {"n": 2})]
    assert len({call.id for call in done.reply.calls}) == 2


def test_a_server_may_ignore_stream(ask, server):
    choice = {"message": {"tool_calls": [part("a", "{}")]}, "finish_reason": "tool_calls"}
    server.play(Raw("\n\n" + json.dumps({"choices": [choice]}, indent=1)))
    assert made(ask()) == [("a", {})]


def test_text_is_passed_on_as_it_comes_and_stored_whole(ask, server):
    pieces = [
        chunk(reasoning="Hm."),
        chunk(content="a\u2028\ud83d"),
        chunk("stop", content="\ude00"),
    ]
    server.play(Raw(": queued\r\n\r\n" + sse(*pieces).replace("\\u2028", "\u2028")))
    heard = []
    assert ask(on_text=heard.append).reply.text == "a\u2028😀"
    assert len(heard) == 3 and heard[0] == "Hm."


@pytest.mark.parametrize(
    ("given", "usage"),
    [
        ({"prompt_tokens_details": {"cached_tokens": 4}}, Usage(10, 4, 2)),
        ({"prompt_cache_hit_tokens": 6}, Usage(10, 6, 2)),
        ({"total_tokens": 50}, Usage(10, 0, 40)),
        ({"cost": 0.0012}, Usage(10, 0, 2, cost=Decimal("0.0012"))),
        ({"cost": "a lot", "prompt_tokens_details": [], "completion_tokens": -1}, Usage(10)),
    ],
)
def test_usage_is_read_and_counted_once(ask, server, given, usage):
    figures = {"usage": {"prompt_tokens": 10, "completion_tokens": 2, **given}}
    server.play(Raw(sse(chunk(content="a") | figures, chunk("stop") | figures)))
    assert ask().usage == usage


def test_missing_usage_is_estimated(ask, server):
    server.play(counted(WRITE))
    usage = ask().usage
    assert usage.estimated and usage.input_tokens > 0 and usage.output_tokens > 0


def test_a_reply_that_used_the_whole_limit_is_cut_off_whatever_its_finish(ask, server):
    server.play(counted(WRITE, prompt_tokens=10, completion_tokens=500))
    assert ask(limit=500).reply.cut_off


def test_deepseek_gets_its_reasoning_back_and_never_none(ask, server):
    call = chunk("tool_calls", tool_calls=[part("a", "{}")])
    server.play(Raw(sse(chunk(reasoning_content="A\0"), chunk(reasoning_content="B"), call)))
    server.play(WRITE, WRITE)
    steps = answered(ask(provider="deepseek").reply)
    ask(*steps, provider="deepseek")
    ask(*steps, provider="deepseek", model="another")
    assert [b["messages"][2]["reasoning_content"] for b in server.bodies[1:]] == ["A\ufffdB", ""]


def test_gemini_gets_its_signature_back_and_no_one_else_does(ask, server):
    signed = {"google": {"thought_signature": "S"}}
    parts = [part("a", "{}", extra_content=signed), part("b", "{}")]
    server.play(Raw(sse(chunk("stop", tool_calls=parts))), WRITE, WRITE, WRITE)
    steps = answered(ask(provider="gemini").reply)
    ask(*steps, provider="gemini")
    ask(*steps, provider="gemini", model="another")
    ask(*steps, model="another")
    own, other, plain = (body["messages"][2]["tool_calls"] for body in server.bodies[1:])
    assert [call.get("extra_content") for call in own] == [signed, None]
    assert "skip_thought_signature_validator" in str(other[0])
    assert "extra_content" not in str(plain)


def test_openrouters_reasoning_fragments_are_merged(ask, server):
    kind = {"type": "reasoning.text", "index": 0}
    pieces = [{"text": "A", "signature": ""}, {"text": "B"}, {"signature": "S"}]
    thoughts = [chunk(reasoning="x", reasoning_details=[kind | piece]) for piece in pieces]
    server.play(Raw(sse(*thoughts, chunk("tool_calls", tool_calls=[part("a", "{}")]))), WRITE)
    ask(*answered(ask(provider="openrouter").reply), provider="openrouter")
    merged = server.bodies[1]["messages"][2]["reasoning_details"]
    assert merged == [kind | {"text": "AB", "signature": "S"}]


def test_broken_calls_are_never_replayed(ask, server):
    given = ['{"path": "a', "[]", '{"n": NaN}', '```json\n{"n": "\n"}\n```']
    calls = [Call(id=str(n), name="functions.a", arguments=text) for n, text in enumerate(given)]
    server.play(WRITE)
    ask(*answered(Reply(calls=calls)), Reply(calls=calls, cut_off=True))
    messages = server.bodies[0]["messages"]
    replayed = [tuple(call["function"].values()) for call in messages[2]["tool_calls"]]
    assert replayed == [("functions_a", text) for text in ["{}"] * 3 + ['{"n": "\\n"}']]
    assert messages[-1] == {"role": "assistant", "content": "(nothing)"}


def test_responses_replays_every_item_in_order(ask, server):
    server.play(responds(WRITE * 2, THOUGHT, SAID), responds(WRITE), responds(WRITE))
    heard = []
    done = ask(kind="responses", limit=700, on_text=heard.append)
    assert (made(done), done.usage, heard) == (WRITE * 2, Usage(90, 60, 9), ["Hm.", "Writing."])
    ask(*answered(done.reply), kind="responses")
    ask(*answered(done.reply), kind="responses", model="another")
    first, own, other = server.bodies
    assert server.requests[0].path == "/v1/responses" and first["instructions"] == "System."
    assert (first["store"], first["tools"][0]["strict"]) == (False, False)
    assert first["max_output_tokens"] == 700
    _, thought, said, one, two, *results = own["input"]
    assert (thought, said, one["id"]) == (THOUGHT, SAID, "fc_0")
    assert [r["call_id"] for r in results] == [one["call_id"], two["call_id"]] != ["same"] * 2
    assert len(other["input"]) == 6 and not any("id" in item for item in other["input"])


def test_responses_drops_reasoning_that_cannot_be_replayed(ask, server):
    server.play(responds(WRITE, THOUGHT | {"encrypted_content": None}), responds(WRITE))
    ask(*answered(ask(kind="responses").reply), kind="responses")
    items = server.bodies[1]["input"]
    assert len(items) == 3 and not any("id" in item for item in items)


def test_responses_notices_a_cut_off(ask, server):
    server.play(responds(WRITE, status="incomplete"))
    assert ask(kind="responses").reply.cut_off


def test_schema_replies_become_calls_and_history_has_no_tool_roles(ask, server):
    server.play(as_json(WRITE * 2), as_json(WRITE))
    done = ask(kind="schema")
    assert made(done) == WRITE * 2 and not done.reply.text
    ask(*answered(done.reply), Note(cause="loop", text="Stop."), kind="schema", provider="deepseek")
    first, second = server.bodies
    assert "tools" not in first and "write_file" in first["messages"][0]["content"]
    assert "write_file" in str(first["response_format"]["json_schema"]["schema"])
    assert second["response_format"] == {"type": "json_object"}
    assert [m["role"] for m in second["messages"]] == ["system", "user", "assistant", "user"]
    assert second["messages"][2]["content"] == as_json(WRITE * 2).text
    assert second["messages"][3]["content"].count("Done.") == 2


def test_only_a_whole_reply_is_read_as_calls(ask, server):
    text = as_json(WRITE).text
    single = '{"Name": "write_file", "args": {"path": "a", "content": "x"}}'
    wholes = [f"<think>{{</think>\n```json\n{text}\n```", single]
    server.play(*map(Says, wholes), Says(f"The file holds {text}"))
    assert [made(ask(kind="schema")) for _ in range(3)] == [WRITE, WRITE, []]


@pytest.mark.parametrize(
    ("message", "kind", "wanted"),
    [
        ("Use 'max_completion_tokens' instead of 'max_tokens'.", "chat", "max_completion_tokens"),
        ("Function call is missing a thought_signature", "chat", "skip_thought_signature"),
        ("Missing `reasoning_content` field", "chat", "reasoning_content"),
        ("This response_format type is unavailable now", "schema", "json_object"),
    ],
)
def test_a_quirk_behind_a_gateway_is_learnt_from_its_refusal(ask, server, message, kind, wanted):
    steps = answered(Reply(calls=[Call(id="1", name="a", arguments="{}")]))
    server.play(otherwise=refuses(400, message))
    for worth_another_try in (True, False):
        with pytest.raises(ModelError) as raised:
            ask(*steps, kind=kind, limit=100)
        assert raised.value.retry is worth_another_try
    assert [wanted in json.dumps(body) for body in server.bodies] == [False, True]


@pytest.mark.parametrize(
    ("kind", "first", "message", "field"),
    [
        (
            "chat",
            Raw(sse(chunk("stop", reasoning_content="A", tool_calls=[part("a", "{}")]))),
            "property 'reasoning_content' is unsupported",
            "reasoning_content",
        ),
        ("responses", responds(WRITE), "Unsupported parameter: 'reasoning.summary'", "summary"),
    ],
    ids=["echo", "summary"],
)
def test_reasoning_that_is_refused_is_left_out(ask, server, kind, first, message, field):
    server.play(first, refuses(400, message), first)
    steps = answered(ask(kind=kind).reply)
    with pytest.raises(ModelError):
        ask(*steps, kind=kind, on_text=print)
    ask(*steps, kind=kind, on_text=print)
    assert [field in str(body) for body in server.bodies[1:]] == [True, False]
