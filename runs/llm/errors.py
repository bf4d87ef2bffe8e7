"""What a server's error means: try again, send something else, or stop."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from runs.llm.exchange import Cause, Json, ModelError
from runs.llm.providers import Provider

_OVERFLOW = re.compile(
    r"context_length_exceeded|maximum context length|prompt is too long|exceed context limit"
    r"|exceeds the maximum number of tokens|range of input length|exceed_context_size"
    r"|exceeds the (available )?context (size|window)|maximum model length"
)
_WINDOW = re.compile(
    r'(?:context length (?:is|of)|model length of|"n_ctx":|context size \(|tokens allowed \('
    r"|should be \[1,|\d (?:tokens )?>) ?(\d{3,8})\b"
)
_QUOTA = re.compile(
    r"credit_balance_exhausted|_spend_limit_exceeded|usage_limit_exceeded|arrearage"
    r"|credit balance is too low|specified api usage limits|perday"
)
# A server behind a gateway shows its provider's habits only by what it refuses.
_QUIRKS: dict[str, Json] = {
    r"use .max_completion_tokens": {"limit_field": "max_completion_tokens"},
    r"(extra_forbidden|unrecognized|unknown).*max_completion_tokens": {"limit_field": "max_tokens"},
    r"reasoning\.summary|encrypted content is not supported": {"reasoning_options": False},
    r"thought.?signature": {"needs_signature": True},
    r"reasoning(_content)?\W.{0,60}(unsupported|not permitted)": {"takes_reasoning": False},
    r"reasoning_content": {"needs_reasoning": True},
    r"response_format|json_schema": {"json_schema": False},
}
_REFUSALS: dict[Cause, str] = {
    "responses": r"v1/responses|responses api",
    "tools": r"(not|n't) support\w* (tool|function)|support tool use|tool.call.parser|--jinja"
    r"|(tools?|function)\W*( calling| calls| use)? (is |are )?(not |un)supported"
    r"|(unsupported|unrecognized|unknown)[\w ]*: \W*tools",
    "limit": r"max_(completion_|output_)?tokens|maxoutputtokens",
}
_CURES: dict[Cause, str] = {
    "key": "The key was refused.",
    "quota": "The account's credit or quota is spent.",
    "tools": "Test the endpoint, to find another way to talk to it.",
    "responses": "Test the endpoint, to find another way to talk to it.",
}


def refusal(
    provider: Provider, status: int | None, body: object, headers: Mapping[str, str]
) -> ModelError:
    """`status` is None for an error inside a 200, which may name a status of its own."""
    error = _innermost(body)
    said = str(error.get("message") or error.get("detail") or body or "(no message)")
    message = f"HTTP {status}: {said}" if status else f"Its reply carried an error: {said}"
    if status is None:
        status = code if isinstance(code := error.get("code"), int) and code >= 400 else 500
    text = json.dumps(body, ensure_ascii=False)[:20_000].lower()
    wait = _wait(headers, text)
    if status < 400:
        message = (
            f"HTTP {status}: it redirects to {headers.get('location')}, which is not followed."
        )
        return ModelError(f"{message} Give the endpoint its final address.", retry=False)
    if cause := _account(provider, status, text, wait):
        return ModelError(f"{message} ({_CURES[cause]})", retry=False, cause=cause)
    if status in (402, 408, 409, 429):
        return ModelError(message, retry=True, retry_after=wait)
    if status == 413 or _OVERFLOW.search(text):
        window = int(found[1]) if (found := _WINDOW.search(text)) else None
        return ModelError(message, retry=False, cause="overflow", window=window)
    cause = next((cause for cause, words in _REFUSALS.items() if re.search(words, text)), "")
    if status >= 500 and cause != "tools":  # llama.cpp refuses tools with a 500.
        return ModelError(message, retry=True, retry_after=wait)
    quirk = next((quirk for words, quirk in _QUIRKS.items() if re.search(words, text)), {})
    cause = cause or ("missing" if status in (404, 405) else "")
    cure = f" ({_CURES[cause]})" if cause in _CURES else ""
    return ModelError(message + cure, retry=False, cause=cause, quirk=quirk)


def _account(provider: Provider, status: int, text: str, wait: float | None) -> Cause:
    if status == 401 or re.search(r"api.key.(not valid|invalid)|valid api key", text):
        return "key"
    # Gemini's rate limit is worded like OpenAI's spent quota, so only the codes are trusted.
    spent = _QUOTA.search(text) or ("insufficient_quota" in text and not provider.quota_passes)
    unpaid = wait is None and (status == 402 or (status == 429 and provider.bare_429_is_quota))
    return "quota" if spent or unpaid else ""


def _innermost(body: object) -> Json:
    if isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict):
        return _innermost(body["error"]) if body.get("error") else body
    return {"message": body}


def _wait(headers: Mapping[str, str], text: str) -> float | None:
    in_body = re.search(r'"retrydelay": "([\d.]+)s"', text)
    after = headers.get("retry-after", "")
    given = (headers.get("retry-after-ms", ""), 1000), (after, 1), (in_body and in_body[1], 1)
    for number, per_second in given:
        if number and re.fullmatch(r"\d{1,12}(\.\d+)?", number):
            return float(number) / per_second
    try:
        return max(0, parsedate_to_datetime(after).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
