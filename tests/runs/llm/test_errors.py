"""What each provider's errors mean, and where a key may go."""

import json
import time
from email.utils import formatdate

import pytest

from runs.llm.exchange import ModelError
from tests.runs.llm.servers import chunk, refuses
from tests.support.model import KEY, Raw, Says, sse

LIKE_QUOTA = "You exceeded your current quota, please check your plan and billing details."


def geminis(*details):
    error = {"message": LIKE_QUOTA, "status": "RESOURCE_EXHAUSTED", "details": details}
    return Raw(json.dumps([{"error": error}]), 429)


@pytest.fixture
def error_of(ask, server):
    def get(reply, **fields):
        server.play(reply)
        with pytest.raises(ModelError) as raised:
            ask(**fields)
        return raised.value

    return get


@pytest.mark.parametrize(
    ("provider", "reply", "wait"),
    [
        ("openai", refuses(429, "Slow", {"retry-after-ms": "1500", "retry-after": "2"}), 1.5),
        ("anthropic", refuses(429, "Slow", {"retry-after": "7"}), 7),
        ("anthropic", refuses(529, "Overloaded"), None),
        ("gemini", geminis({"retryDelay": "12s"}), 12),
        ("dashscope", refuses(429, LIKE_QUOTA, code="insufficient_quota"), None),
        ("openrouter", refuses(402, "In flight", {"retry-after": "3"}), 3),
        (
            "openrouter",
            Raw(sse(chunk(content="a"), {"error": {"code": 502, "message": "Up"}})),
            None,
        ),
        ("deepseek", Raw(sse(chunk("insufficient_system_resource"))), None),
        ("other", refuses(503, "server busy", {"retry-after": "nan"}), None),
        ("other", Raw("<html>Bad gateway</html>", 502), None),
        ("other", Raw("<html>Welcome</html>"), None),
        ("other", Raw(json.dumps({"error": "no model loaded"})), None),
        ("other", Raw(sse(chunk(content="No finish reason."))), None),
        ("other", Raw("data: {broken\n\n"), None),
        ("other", Raw(sse({"choices": [{"delta": {"tool_calls": 3}}]})), None),
    ],
)
def test_what_passes_is_retried(error_of, provider, reply, wait):
    error = error_of(reply, provider=provider)
    assert (error.retry, error.retry_after) == (True, wait)


def test_retry_after_may_be_a_date(error_of):
    later = formatdate(time.time() + 100, usegmt=True)
    assert 60 < error_of(refuses(429, "Slow", {"retry-after": later})).retry_after <= 100


@pytest.mark.parametrize(
    ("provider", "reply", "cause"),
    [
        ("openai", refuses(401, f"Incorrect API key: {KEY}"), "key"),
        ("gemini", refuses(400, "API key not valid. Please pass a valid API key."), "key"),
        ("openai", refuses(429, LIKE_QUOTA, type="insufficient_quota"), "quota"),
        ("openai", refuses(429, "No", code="project_spend_limit_exceeded"), "quota"),
        ("anthropic", refuses(400, "Your credit balance is too low"), "quota"),
        ("anthropic", refuses(429, "Monthly limit"), "quota"),
        ("gemini", geminis({"quotaId": "GenerateRequestsPerDayPerProject"}), "quota"),
        ("deepseek", refuses(402, "Insufficient Balance"), "quota"),
        ("dashscope", refuses(400, "Access denied", code="Arrearage"), "quota"),
        (
            "openai",
            refuses(400, "Function tools are not supported. Use /v1/responses"),
            "responses",
        ),
        ("ollama", refuses(400, "gemma3 does not support tools"), "tools"),
        (
            "vllm",
            refuses(400, "auto requires --enable-auto-tool-choice and --tool-call-parser"),
            "tools",
        ),
        ("llamacpp", refuses(500, "tools param requires --jinja flag"), "tools"),
        ("openrouter", refuses(404, "No endpoints found that support tool use."), "tools"),
        ("deepseek", refuses(400, "Invalid max_tokens value"), "limit"),
        ("other", refuses(404, "No such model"), "missing"),
    ],
)
def test_what_lasts_fails_with_its_cause(error_of, provider, reply, cause):
    error = error_of(reply, provider=provider)
    assert (error.retry, error.cause) == (False, cause)
    assert error.message.startswith(f"HTTP {reply.status}: ") and KEY not in error.message


@pytest.mark.parametrize(
    ("message", "window"),
    [
        ("This model's maximum context length is 8192 tokens. You requested 9000", 8192),
        ("prompt is too long: 210000 tokens > 200000 maximum", 200_000),
        ("input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000", 200_000),
        ("The count (9) exceeds the maximum number of tokens allowed (1048576).", 1_048_576),
        ("Range of input length should be [1, 30720]", 30_720),
        ("request (9000 tokens) exceeds the available context size (4096 tokens)", 4096),
        ("Your input exceeds the context window of this model.", None),
    ],
)
def test_an_overflow_tells_the_window(error_of, message, window):
    error = error_of(refuses(400, message))
    assert (error.cause, error.window) == ("overflow", window)


def test_responses_fails_inside_a_200(error_of):
    failed = {"status": "failed", "error": {"code": "context_length_exceeded", "message": "Long"}}
    overflow = Raw(sse({"type": "response.failed", "response": failed}))
    assert error_of(overflow, kind="responses").cause == "overflow"
    flat = error_of(Raw(sse({"type": "error", "message": "Oops"})), kind="responses")
    assert flat.retry and "Oops" in flat.message


def test_a_call_that_breaks_off_is_still_billed(error_of):
    usage = error_of(Raw(sse(chunk(content="word " * 100)))).usage
    assert usage.estimated and usage.output_tokens > 100


def test_a_redirect_is_not_followed(error_of, server):
    error = error_of(Raw("", 307, {"Location": f"{server.url}/elsewhere"}))
    assert not error.retry and "/elsewhere" in error.message and len(server.headers) == 1


def test_nothing_from_the_environment_goes_to_an_endpoint(ask, server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient")
    server.play(Says("Hi"), Says("Hi"))
    ask(key="")
    ask()
    assert not any("ambient" in str(headers) for _, headers in server.headers)
    assert not server.requests[0].key and server.requests[1].key == f"Bearer {KEY}"


@pytest.mark.parametrize("fields", [{"key": "sk-ｗide\nkey"}, {"base_url": "http://"}])
def test_an_unusable_key_or_address_is_named(ask, fields):
    with pytest.raises(ModelError, match=r"The (key|address)") as raised:
        ask(**fields)
    assert not raised.value.retry
