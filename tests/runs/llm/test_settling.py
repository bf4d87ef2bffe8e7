"""Finding the way to talk to an endpoint: by its test, and at its first use."""

import pytest

from runs.llm import probe
from runs.llm.exchange import ModelError
from tests.runs.llm.servers import as_json, refuses, responds
from tests.support.model import Raw, Says
from tests.support.replies import calls

READY, HELLO = calls("ready"), calls("reply", text="Hello.")
ONLY_RESPONSES = refuses(400, "To use function tools, use /v1/responses.")
NO_TOOLS = refuses(400, "m does not support tools")


@pytest.mark.parametrize(
    ("provider", "replies", "kind"),
    [
        ("other", [READY], "chat"),
        ("openai", [responds(READY)], "responses"),
        ("openai", [refuses(404, "No route"), READY], "chat"),
        ("other", [ONLY_RESPONSES, responds(READY)], "responses"),
        ("other", [Says("Ready!"), as_json(READY)], "schema"),
        ("other", [NO_TOOLS, refuses(400, "No response_format"), as_json(READY)], "schema"),
        ("other", [refuses(400, "max_tokens is too large"), READY], "chat"),
    ],
)
def test_the_test_picks_a_way(endpoint, server, provider, replies, kind):
    server.play(*replies)
    assert probe.test_endpoint(endpoint(provider=provider, kind="schema")).kind == kind


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ([refuses(401, "Who?")], "key was refused"),
        ([refuses(404, "No model m")], "No model m"),
        ([Says("Hi")] * 2, "called no tool"),
        ([refuses(429, "Slow", {"retry-after": "0"})] * 3, "Slow"),
    ],
)
def test_the_test_names_the_cause(endpoint, server, replies, cause):
    server.play(*replies)
    with pytest.raises(ModelError, match=cause):
        probe.test_endpoint(endpoint())


@pytest.mark.parametrize(
    ("pages", "window", "cure"),
    [
        (
            {"/v1/models": {"data": [{"id": "m", "max_model_len": 8000, "owned_by": "vllm"}]}},
            8000,
            "--max-model-len",
        ),
        (
            {
                "/v1/models": {
                    "data": [{"id": "x", "n_ctx": 999}, {"id": "m", "context_length": 64000}]
                }
            },
            64000,
            "",
        ),
        ({"/props": {"default_generation_settings": {"n_ctx": 2048}}}, 2048, "--ctx-size"),
        (
            {"/api/ps": {"models": [{"name": "m:latest", "context_length": 4096}]}},
            4096,
            "OLLAMA_CONTEXT",
        ),
        ({"/v1/models": {"data": [{"id": "m", "meta": {"n_ctx_train": 9000}}]}}, None, ""),
        (
            {
                "/v1/models": {"data": [3, {"id": "m", "n_ctx": True}]},
                "/props": Raw("<p>"),
                "/api/ps": [],
            },
            None,
            "",
        ),
    ],
)
def test_the_window_is_learnt_from_the_server(endpoint, server, pages, window, cure):
    server.pages = pages
    server.play(READY)
    findings = probe.test_endpoint(endpoint())
    assert findings.window == window and cure in findings.sentence


def test_models_are_listed(server):
    with pytest.raises(ModelError, match="HTTP 404"):
        probe.list_models(server.url, "")
    server.pages["/v1/models"] = {"data": [{"id": "b"}, {"id": "a"}, {"id": 3}, None]}
    assert probe.list_models(server.url, "") == ["a", "b"]


@pytest.mark.parametrize(
    ("replies", "kind", "failed"),
    [
        ([HELLO], "chat", 0),
        ([Says("Hello."), READY, HELLO], "chat", 0),
        ([Says("Hello."), Says("Ready!"), as_json(READY), as_json(HELLO)], "schema", 0),
        ([NO_TOOLS, NO_TOOLS, as_json(READY), as_json(HELLO)], "schema", 1),
        ([ONLY_RESPONSES] * 2 + [responds(READY), responds(HELLO)], "responses", 1),
    ],
)
def test_first_use_settles_the_way_and_bills_every_call(engine, server, replies, kind, failed):
    endpoint = engine.endpoint(kind="")
    server.play(*replies)
    run = engine.run(endpoint)
    endpoint.refresh_from_db()
    assert (run.status, endpoint.kind) == ("answered", kind)
    assert sum(bool(entry.model) for entry in run.entries) == len(replies)
    assert sum(entry.failed for entry in run.entries) == failed


def test_a_model_that_never_calls_a_tool_is_left_unsettled(engine, server):
    endpoint = engine.endpoint(kind="")
    server.play(otherwise=Says("Hello."))
    assert "two reminders" in engine.run(endpoint).reason
    endpoint.refresh_from_db()
    assert not endpoint.kind and len(server.requests) <= 7
