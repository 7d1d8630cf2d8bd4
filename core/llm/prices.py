"""What tokens cost. A price that is not known is None, never zero."""

from . import catalogue
from .endpoint import Endpoint
from .messages import Usage


def cost(endpoint: Endpoint, model: str, usage: Usage) -> float | None:
    if price := endpoint.connection.prices.get(model):
        return (usage.prompt_tokens * price.prompt + usage.completion_tokens * price.completion) / 1_000_000
    return catalogue.list_price(endpoint.connection.url, model, usage)
