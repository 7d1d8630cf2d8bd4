"""The prices of each connection's models, and the user's own in their place."""

from collections.abc import Iterable

from ..errors import BadInput
from ..llm import prices
from ..llm.endpoint import MAIN, Endpoint, Price
from ..llm.messages import Usage
from . import amounts
from .configuration import Configuration
from .context import ActionContext
from .cost_limits import UnpricedLimit, refusing_unpriced_limits, unpriced_limits


class Prices:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._preferences = context.store.preferences

    def in_use(self, connection: str = MAIN) -> dict[str, Price | None]:
        endpoint = self._preferences.connections().named(connection)
        return {model: _price(endpoint, model) for model in endpoint.models()}

    def set_own(self, rows: Iterable[tuple[str, str, str]], connection: str = MAIN) -> None:
        """Each row is a model with its prices for input and output, as typed. Emptying both removes a price."""
        self._context.require_admin()
        configuration = Configuration(self._context)
        saved = configuration.connection(connection)
        may_be_empty = {"", *saved.prices, *Endpoint(configuration.to_edit(connection)).models()}
        own: dict[str, Price] = {}
        for typed_model, typed_input, typed_output in rows:
            model = typed_model.strip()
            if model in may_be_empty and not (typed_input.strip() or typed_output.strip()):
                continue
            if not model:
                raise BadInput("A price has no model. Type the model's name beside it.")
            if model in own:
                raise BadInput(f"'{model}' has two prices. Empty one of its rows.")
            prompt = amounts.dollars(typed_input, f"The input price of '{model}'")
            completion = amounts.dollars(typed_output, f"The output price of '{model}'")
            if prompt is None or completion is None:
                raise BadInput(f"'{model}' needs a price for both input and output. Type 0 for what is free.")
            own[model] = Price(prompt=prompt, completion=completion)
        with refusing_unpriced_limits(self._context.store):
            self._preferences.put_connection(connection, saved.but(prices=own))

    def unpriced_limits(self) -> list[UnpricedLimit]:
        """None can be saved, but the environment may name another model since."""
        self._context.require_admin()
        return unpriced_limits(self._context.store)


def _price(endpoint: Endpoint, model: str) -> Price | None:
    """Asked for a thousand tokens, since a million in one request would reach the dearer rate for long prompts."""
    prompt = prices.cost(endpoint, model, Usage(prompt_tokens=1000, completion_tokens=0))
    completion = prices.cost(endpoint, model, Usage(prompt_tokens=0, completion_tokens=1000))
    return None if prompt is None or completion is None else Price(prompt=prompt * 1000, completion=completion * 1000)
