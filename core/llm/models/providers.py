"""The providers that Settings offers by name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

ApiProtocol = Literal["chat", "responses", "anthropic", "gemini"]

OPENAI_URL = "https://api.openai.com/v1"
AZURE_URL = "https://YOUR-RESOURCE.openai.azure.com/openai/v1"
AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")


@dataclass(frozen=True)
class Provider:
    name: str
    url: str
    hint: str
    local: bool = False
    protocol: ApiProtocol = "chat"
    key_variable: str = ""
    usual_models: str = ""
    """A pattern for the names of its all-round models. One click connects the one with the highest version."""


PROVIDERS = (
    Provider(
        "OpenAI",
        OPENAI_URL,
        "Make a key at platform.openai.com.",
        protocol="responses",
        key_variable="OPENAI_API_KEY",
        usual_models=r"gpt-[\d.]+",
    ),
    Provider(
        "Azure",
        AZURE_URL,
        "Put your resource's name in the address. The model is the name of your deployment.",
        protocol="responses",
    ),
    Provider(
        "Anthropic",
        "https://api.anthropic.com/v1",
        "Make a key in the Anthropic console.",
        protocol="anthropic",
        key_variable="ANTHROPIC_API_KEY",
        usual_models=r"claude-sonnet-[\d-]+",
    ),
    Provider(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta",
        "Make a key in Google AI Studio.",
        protocol="gemini",
        key_variable="GEMINI_API_KEY",
        usual_models=r"gemini-[\d.]+-flash",
    ),
    Provider(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        "Models are named maker/model.",
        key_variable="OPENROUTER_API_KEY",
        usual_models=r"anthropic/claude-sonnet-[\d.]+",
    ),
    Provider(
        "Ollama",
        "http://localhost:11434/v1",
        "No key. Its default context holds only a few pages. For more, start it with OLLAMA_CONTEXT_LENGTH=16384.",
        local=True,
    ),
    Provider("LM Studio", "http://localhost:1234/v1", "No key. Start the server in the Developer tab.", local=True),
    Provider(
        "vLLM",
        "http://localhost:8000/v1",
        "For native tool calls, start it with --enable-auto-tool-choice and a --tool-call-parser.",
        local=True,
    ),
)


def usual_model(provider: Provider, listed: Iterable[str]) -> str:
    """Empty if the provider lists none of its usual models."""

    def version(name: str) -> list[int]:
        return [int(number) for number in re.findall(r"\b\d{1,3}\b", name)]  # a longer number is a date

    return max((name for name in listed if re.fullmatch(provider.usual_models, name)), key=version, default="")


def protocol_at(url: str) -> ApiProtocol:
    """The protocol of the known provider at this address. Gemini has a second address, for Chat Completions."""
    host, path = urlsplit(url).hostname or "", urlsplit(url).path
    if host.endswith(AZURE_HOSTS):
        host = urlsplit(AZURE_URL).hostname or ""
    elif path.endswith("/openai"):
        return "chat"
    return next((provider.protocol for provider in PROVIDERS if urlsplit(provider.url).hostname == host), "chat")


@lru_cache(maxsize=256)  # called several times for each request
def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
