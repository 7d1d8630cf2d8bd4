"""Reads profiles from an endpoint's list of models. Every server has its own names for the fields."""

from collections.abc import Iterable
from contextlib import suppress

from pydantic import ValidationError

from ..messages import Json
from ..models.profile import ModelProfile
from ..models.providers import AZURE_HOSTS
from .faults import ModelError

LISTING_SECONDS = 15
CONTEXT_KEYS = (
    *("max_model_len", "n_ctx", "context_length", "context_window"),  # vLLM, llama.cpp, OpenRouter, Groq
    *("max_context_length", "max_input_tokens", "inputTokenLimit"),  # Mistral, Anthropic, Gemini
)
REPLY_LIMIT_KEYS = ("max_completion_tokens", "max_output_tokens", "outputTokenLimit")


def refuse_azure(host: str) -> None:
    if host.endswith(AZURE_HOSTS):
        raise ModelError("Azure lists base models, and not your deployments. Type your deployment's name as the model.")


def profiles_in(pages: Iterable[object]) -> dict[str, ModelProfile]:
    profiles: dict[str, ModelProfile] = {}
    for page in pages:
        match page:
            case {"data": list(entries)} | {"models": list(entries)} | list(entries):
                profiles |= {name: listed_profile(entry) for entry in entries if (name := _name(entry))}
            case _:
                raise ModelError("The endpoint gave no list of models. Check its address, or type the model's name.")
    return dict(sorted(profiles.items()))


def listed_profile(entry: Json) -> ModelProfile:
    for nested in ("meta", "top_provider"):
        if isinstance(entry.get(nested), dict):
            entry = entry[nested] | entry
    facts = {
        "context_tokens": next(filter(None, map(entry.get, CONTEXT_KEYS)), None),
        "reply_tokens": next(filter(None, map(entry.get, REPLY_LIMIT_KEYS)), None),
        "thinks": entry.get("thinking"),
        "sees_pictures": _sees_pictures(entry),
    }
    if "max_input_tokens" in entry:  # elsewhere, `max_tokens` may be the whole context
        facts["reply_tokens"] = facts["reply_tokens"] or entry.get("max_tokens")
    if isinstance(parameters := entry.get("supported_parameters"), list):
        facts |= {"thinks": "reasoning" in parameters, "tools": "native" if "tools" in parameters else "decisions"}
        facts |= {"takes_reasoning": "reasoning" in parameters, "takes_temperature": "temperature" in parameters}
    profile = ModelProfile()
    for name, value in facts.items():
        with suppress(ValidationError):  # one invalid value must not discard the list, or the model's other values
            profile = profile.but(**{name: value})
    return profile


def _name(entry: object) -> str:
    """The model's name. Empty for a model that cannot chat, such as Gemini's embedding and video models."""
    match entry:
        case {"id": name}:
            return str(name)
        case {"name": str(name), "supportedGenerationMethods": list(methods)} if "generateContent" not in methods:
            return ""
        case {"name": str(name)}:
            return name.removeprefix("models/")
    return ""


def _sees_pictures(entry: Json) -> object:
    match entry:
        case {"architecture": {"input_modalities": list(kinds)}}:
            return "image" in kinds
        case {"capabilities": {"vision": sees} | {"image_input": {"supported": sees}}}:
            return sees
    return None
