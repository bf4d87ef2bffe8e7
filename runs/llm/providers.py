"""Every difference between providers, as data."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from projects.text import phrase


@dataclass(frozen=True)
class Provider:
    key: str
    label: str
    base_url: str = ""  # Blank where each customer has an address of their own.
    needs_key: bool = True
    hosts: tuple[str, ...] = ()  # Domains that it answers at, besides that of `base_url`.
    kind: Literal["chat", "responses"] = "chat"  # The way to try first.
    limit_field: str = "max_tokens"  # Some servers ignore the other name, and some refuse it.
    # The reply's room if the endpoint sets none. None leaves it to the server.
    output: int | None = None
    parallel_flag: bool = False  # It makes one call in a reply unless it is told otherwise.
    json_schema: bool = True  # False: it takes only `json_object`.
    needs_reasoning: bool = False  # Each replayed call must have `reasoning_content`.
    takes_reasoning: bool = True  # False: it refuses even its own reasoning in the history.
    needs_signature: bool = False  # Each replayed call must have a thought signature.
    # Its 429 `insufficient_quota` is a limit for each minute, which passes.
    quota_passes: bool = False
    # A 429 with no `Retry-After` is a spending limit, which does not pass.
    bare_429_is_quota: bool = False
    reasoning_options: bool = True  # Its Responses API takes `include` and `reasoning`.
    owner: str = ""  # Its `owned_by` in `/models`, which gives it away at any address.
    cuts_silently: bool = False  # It drops old messages rather than refuse a long prompt.
    window_path: str = ""  # Where, from the server's root, it tells what `/models` does not.
    raise_window: str = "Choose a model with a larger window, or raise it in the server."


_ROWS = (
    Provider(
        "openai",
        "OpenAI",
        "https://api.openai.com/v1",
        kind="responses",
        limit_field="max_completion_tokens",
    ),
    Provider(
        "azure",
        "Azure OpenAI",
        hosts=("openai.azure.com", "services.ai.azure.com", "cognitiveservices.azure.com"),
        limit_field="max_completion_tokens",
    ),
    Provider(
        "anthropic",
        "Anthropic Claude",
        "https://api.anthropic.com/v1",
        output=16_384,
        bare_429_is_quota=True,
    ),
    Provider(
        "gemini",
        "Google Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        needs_signature=True,
    ),
    Provider(
        "deepseek",
        "DeepSeek",
        "https://api.deepseek.com",
        json_schema=False,
        needs_reasoning=True,
    ),
    Provider(
        "dashscope",
        "Qwen (DashScope)",
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        hosts=("dashscope.aliyuncs.com",),
        parallel_flag=True,
        json_schema=False,
        quota_passes=True,
    ),
    Provider("openrouter", "OpenRouter", "https://openrouter.ai/api/v1"),
    Provider(
        "ollama",
        "Ollama",
        "http://localhost:11434/v1",
        needs_key=False,
        owner="library",
        cuts_silently=True,
        window_path="/api/ps",
        raise_window="Restart Ollama with a larger OLLAMA_CONTEXT_LENGTH, such as 32768.",
    ),
    Provider(
        "vllm",
        "vLLM",
        "http://localhost:8000/v1",
        needs_key=False,
        owner="vllm",
        raise_window="Restart vLLM with a larger --max-model-len.",
    ),
    Provider(
        "llamacpp",
        "llama.cpp",
        "http://localhost:8080/v1",
        needs_key=False,
        owner="llamacpp",
        window_path="/props",
        raise_window="Restart llama-server with a larger --ctx-size.",
    ),
    Provider("other", phrase("Another OpenAI-compatible server"), needs_key=False),
)
PROVIDERS = {provider.key: provider for provider in _ROWS}


def provider_of(base_url: str) -> Provider:
    """A guess from the address: a hosted provider by its domain, Ollama by its own port."""
    try:
        parts = urlsplit(base_url)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        return PROVIDERS["other"]
    for provider in _ROWS:
        domains = (urlsplit(provider.base_url).hostname, *provider.hosts)
        if provider.needs_key and any(d and f".{host}".endswith(f".{d}") for d in domains):
            return provider
    return PROVIDERS["ollama" if port == 11434 else "other"]


def provider_for(key: str, base_url: str) -> Provider:
    """The row that an endpoint names, or else the one that its address suggests."""
    return PROVIDERS.get(key) or provider_of(base_url)
