"""Default model profiles, and hosted models' prices and context lengths from `genai-prices`, which is offline."""

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ..messages import Usage
from .profile import ModelProfile
from .providers import PROVIDERS, is_loopback

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

# An open model on the user's own server may share its name with one that a provider sells.
SELF_HOSTED_PORTS = {urlsplit(provider.url).port for provider in PROVIDERS if provider.local}
MIN_LISTED_CONTEXT = 1024
# On a CPU these write five to ten tokens a second, and their chat templates cannot represent earlier tool calls.
SMALL_MODEL = ModelProfile(context_tokens=8192, reply_tokens=1200, tools="decisions", decisions="grammar", thinks=False)
SMALL_MODEL_NAMES = re.compile(r"smollm[23]", re.I)
VISION_MODEL_NAMES = re.compile(r"claude-(?!2|instant)|gemini|gpt-(4o|4\.[1-9]|[5-9])|llava|pixtral|vision|-vl\b", re.I)
FAMILIES = {
    "openai": r"gpt-[5-9]|o\d",
    "anthropic": "claude",
    "google": "gemini",
    "deepseek": "deepseek",
    "moonshotai": "kimi",
    "zai": "glm",
    "mistral": "magistral",
    "minimax": "minimax",
}
"""pydantic-ai's modules of profiles, each with how the names of its models begin."""
# On a CPU, two replies at once take longer than one after the other, and lose each other's cached prompt.
BUILT_IN_MODEL = SMALL_MODEL.but(calls_at_once=1)


def list_price(url: str, model: str, usage: Usage) -> float | None:
    priced = not is_loopback(url) and _entry(url, model) and _priced(url, model, usage)
    return float(priced.total_price) if priced else None


def context_tokens(url: str, model: str) -> int | None:
    context = (entry := _entry(url, model)) and entry.model.context_window
    return context if context and context >= MIN_LISTED_CONTEXT else None


@cache
def _entry(url: str, model: str) -> "PriceCalculation | None":
    """Cached, because a failed search goes through every provider's list."""
    if not url or urlsplit(url).port in SELF_HOSTED_PORTS:
        return None
    return _priced(url, model, Usage(prompt_tokens=1, completion_tokens=1))


def _priced(url: str, model: str, usage: Usage) -> "PriceCalculation | None":
    import genai_prices  # slow to import, and never needed for a local model

    cached = min(usage.cached_tokens, usage.prompt_tokens)
    counted = genai_prices.Usage(
        input_tokens=usage.prompt_tokens,
        cache_read_tokens=cached,
        cache_write_tokens=min(usage.cache_write_tokens, usage.prompt_tokens - cached),
        output_tokens=usage.completion_tokens,
        output_reasoning_tokens=min(usage.thinking_tokens, usage.completion_tokens),
    )
    name = model.removeprefix("models/")  # as Gemini lists them
    for provider in (url, None):
        try:
            return genai_prices.calc_price(counted, name, provider_api_url=provider)
        except LookupError:
            continue
    return None


@cache
def preset(url: str, model: str) -> ModelProfile:
    """A model's default profile. An empty `url` means the built-in server, whose limits apply to any model."""
    if not url:
        return BUILT_IN_MODEL
    if SMALL_MODEL_NAMES.search(model):
        return SMALL_MODEL
    sees_pictures = True if VISION_MODEL_NAMES.search(model) else None
    return ModelProfile(context_tokens=context_tokens(url, model), sees_pictures=sees_pictures, thinks=_thinks(model))


def _thinks(model: str) -> bool | None:
    """True if it thinks unasked. pydantic-ai takes a second to import, so only a family that it knows is looked up."""
    name = model.rpartition("/")[2].lower()
    if not (family := next((one for one, opening in FAMILIES.items() if re.match(opening, name)), None)):
        return None
    known = getattr(import_module(f"pydantic_ai.profiles.{family}"), f"{family}_model_profile")(name) or {}
    return known.get("thinking_enabled_by_default", known.get("supports_thinking")) or None
