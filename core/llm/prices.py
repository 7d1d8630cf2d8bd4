"""What tokens cost. A price that is not known is None, never zero."""

from functools import cache
from urllib.parse import urlsplit

from .endpoint import BUILT_IN, PROVIDERS, Endpoint
from .messages import Usage

# An open model on the user's own server may share its name with one that a provider sells.
OWN_SERVER_PORTS = {urlsplit(provider.url).port for provider in PROVIDERS if provider.local}


def cost(endpoint: Endpoint, model: str, usage: Usage) -> float | None:
    if price := endpoint.connection.prices.get(model):
        return (usage.prompt_tokens * price.prompt + usage.completion_tokens * price.completion) / 1_000_000
    return _listed(endpoint.place, model, usage) if _is_listed(endpoint.place, model) else None


@cache
def _is_listed(place: str, model: str) -> bool:
    """Remembered, because a search that fails goes through every provider's list."""
    if place == BUILT_IN or urlsplit(place).port in OWN_SERVER_PORTS:
        return False
    return _listed(place, model, Usage(prompt_tokens=1, completion_tokens=1)) is not None


def _listed(place: str, model: str, usage: Usage) -> float | None:
    import genai_prices  # slow to import, and never needed for a local model

    counted = genai_prices.Usage(
        input_tokens=usage.prompt_tokens,
        cache_read_tokens=min(usage.cached_tokens, usage.prompt_tokens),
        output_tokens=usage.completion_tokens,
    )
    name = model.removeprefix("models/")  # as Gemini lists them
    for url in (place, None):
        try:
            return float(genai_prices.calc_price(counted, name, provider_api_url=url).total_price)
        except LookupError:
            continue
    return None
