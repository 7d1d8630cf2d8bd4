"""The providers that Settings offers by name."""

from dataclasses import dataclass
from typing import Literal

ApiProtocol = Literal["chat", "responses", "anthropic", "gemini"]

OPENAI_URL = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Provider:
    name: str
    url: str
    hint: str
    local: bool = False


PROVIDERS = (
    Provider("OpenAI", OPENAI_URL, "Make a key at platform.openai.com."),
    Provider(
        "Azure",
        "https://YOUR-RESOURCE.openai.azure.com/openai/v1",
        "Put your resource's name in the address. The model is the name of your deployment.",
    ),
    Provider("Anthropic", "https://api.anthropic.com/v1", "Make a key in the Anthropic console."),
    Provider("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "Make a key in Google AI Studio."),
    Provider("OpenRouter", "https://openrouter.ai/api/v1", "Models are named maker/model."),
    Provider(
        "Ollama",
        "http://localhost:11434/v1",
        "No key. Start Ollama with OLLAMA_CONTEXT_LENGTH=16384 or more: it drops what does not fit without a word.",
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
