"""What tokens cost. A price that is not known is None, never zero."""

from . import catalogue
from .endpoint import Endpoint
from .messages import Reply, Usage


def cost_of_reply(endpoint: Endpoint, model: str, reply: Reply) -> float | None:
    """The user's own price comes first, then what the endpoint billed, then the list."""
    if reply.cost is not None and model not in endpoint.connection.prices:
        return reply.cost
    return cost(endpoint, model, reply.usage) if reply.usage else None


def cost(endpoint: Endpoint, model: str, usage: Usage) -> float | None:
    if price := endpoint.connection.prices.get(model):
        return (usage.prompt_tokens * price.prompt + usage.completion_tokens * price.completion) / 1_000_000
    return catalogue.list_price(endpoint.connection.url, model, usage)
