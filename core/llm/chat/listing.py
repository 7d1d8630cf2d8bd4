"""What an endpoint's list of models says about each. Every server has its own names for these facts."""

from contextlib import suppress

from pydantic import ValidationError

from ..messages import Json
from ..profile import ModelProfile

# vLLM, llama.cpp, OpenRouter, Groq, Mistral and Anthropic.
CONTEXT = ("max_model_len", "n_ctx", "context_length", "context_window", "max_context_length", "max_input_tokens")
REPLY = ("max_completion_tokens", "max_output_tokens")


def listed_profile(entry: Json) -> ModelProfile:
    for nested in ("meta", "top_provider"):
        if isinstance(entry.get(nested), dict):
            entry = entry[nested] | entry
    facts = {
        "context_tokens": next(filter(None, map(entry.get, CONTEXT)), None),
        "reply_tokens": next(filter(None, map(entry.get, REPLY)), None),
    }
    if isinstance(parameters := entry.get("supported_parameters"), list):
        facts |= {"thinks": "reasoning" in parameters, "tools": "native" if "tools" in parameters else "decisions"}
    profile = ModelProfile()
    for name, value in facts.items():
        with suppress(ValidationError):  # one odd figure must not cost the list, or the model's other facts
            profile = profile.but(**{name: value})
    return profile
