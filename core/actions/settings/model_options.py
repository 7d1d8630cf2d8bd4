"""Model profiles and prices with the user's overrides, and tests of a connection before it is saved."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from autoagents_studio.prompts import render

from ...design.settings import Settings
from ...errors import BadInput, StudioError
from ...llm.client import Client
from ...llm.messages import Request, Usage, user
from ...llm.models import connections
from ...llm.models.catalogue import BUILT_IN_MODEL
from ...llm.models.connections import ChosenModel
from ...llm.models.endpoint import MAIN, Connection, Endpoint, Price, clean_url
from ...llm.models.profile import Budgets, ModelProfile, ProfileNotes
from ...llm.models.providers import PROVIDERS, Provider, usual_model
from ...llm.protocols.faults import FixableRefusal
from ...llm.purposes import Purpose
from .. import amounts
from ..action_context import ActionContext
from ..model_problems import UnpricedLimit, refusing_unpriced_limits, unpriced_limits
from .configuration import Configuration

T = TypeVar("T")

LOOKED_FOR = ("Ollama", "LM Studio")
TEST_TOKENS = 64
TEST_SECONDS = 90


@dataclass(frozen=True)
class ProfileView:
    model: str
    connection: str
    label: str
    found: ModelProfile
    """The detected profile: from the model's preset, the endpoint's model list and rejected requests."""
    notes: ProfileNotes
    budgets: Budgets
    """The budgets of a design that sets none of its own."""

    @property
    def in_force(self) -> ModelProfile:
        return self.found.overlaid(self.notes.corrected)


class Profiles:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._preferences = context.store.preferences

    def in_use(self) -> list[ProfileView]:
        return [_view(model) for model in self._preferences.connections().in_use()]

    def of(self, model: str, connection: str = MAIN) -> ProfileView:
        return _view(ChosenModel(self._endpoint(connection), model))

    def default_budget(self, settings: Settings, name: str) -> int | None:
        """What the budget `name` would be if these settings left it unset. None while no model is chosen."""
        try:
            connections = self._preferences.connections()
        except BadInput:
            return None
        return int(getattr(connections.budgets(settings.but(**{name: None})), name))

    def correct(self, model: str, corrections: ModelProfile, connection: str = MAIN) -> None:
        """Replaces the earlier corrections. Steps that have begun keep their budgets."""
        self._context.require_admin()
        context, fixed = corrections.context_tokens, BUILT_IN_MODEL.context_tokens
        if context and fixed and context > fixed and self._endpoint(connection).is_built_in:
            raise BadInput(
                f"The built-in model's context is fixed at {fixed:,} tokens, so it cannot be {context:,}. "
                "For a larger one, connect another model."
            )
        context, reply = context or self.of(model, connection).found.context_tokens, corrections.reply_tokens
        if context and reply and reply > context:
            raise BadInput(
                f"A reply of {reply:,} tokens does not fit in a context of {context:,}. "
                "Lower the longest reply, or correct the context."
            )
        self._change(model, connection, corrected=corrections)

    def forget_learned_limits(self, model: str, connection: str = MAIN) -> None:
        """Clears the limits learned from rejected requests, for when the server has been reconfigured."""
        self._context.require_admin()
        self._change(model, connection, learnt=ModelProfile())

    def _endpoint(self, connection: str) -> Endpoint:
        return self._preferences.connections().named(connection)

    def _change(self, model: str, connection: str, **layers: ModelProfile) -> None:
        address = self._endpoint(connection).address
        self._preferences.change_notes(address, [model], lambda _, notes: notes.but(**layers))


def _view(model: ChosenModel) -> ProfileView:
    endpoint, budgets = model.endpoint, Budgets.of([model.profile], Settings())
    found, notes = endpoint.uncorrected_profile(model.name), endpoint.notes.get(model.name, ProfileNotes())
    return ProfileView(model.name, endpoint.name, model.label, found, notes, budgets)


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
        may_be_empty = {"", *saved.prices, *Endpoint(configuration.editable_connection(connection)).models()}
        own: dict[str, Price] = {}
        for typed_model, typed_input, typed_output in rows:
            model = typed_model.strip()
            if model in may_be_empty and not (typed_input.strip() or typed_output.strip()):
                continue
            if not model:
                raise BadInput("A price has no model. Type the model's name beside it.")
            if model in own:
                raise BadInput(f"'{model}' has two prices. Empty one of its rows.")
            prompt = amounts.parse_dollars(typed_input, f"The input price of '{model}'")
            completion = amounts.parse_dollars(typed_output, f"The output price of '{model}'")
            if prompt is None or completion is None:
                raise BadInput(f"'{model}' needs a price for both input and output. Type 0 for what is free.")
            own[model] = Price(prompt=prompt, completion=completion)
        with refusing_unpriced_limits(self._context.store):
            self._preferences.put_connection(connection, saved.but(prices=own))

    def unpriced_limits(self) -> list[UnpricedLimit]:
        """Such limits cannot be saved, but arise if the environment later names another model."""
        self._context.require_admin()
        return unpriced_limits(self._context.store)


def _price(endpoint: Endpoint, model: str) -> Price | None:
    """Scales up from a thousand tokens, since a million in one request would incur the rate for long prompts."""
    prompt = connections.cost(endpoint, model, Usage(prompt_tokens=1000, completion_tokens=0))
    completion = connections.cost(endpoint, model, Usage(prompt_tokens=0, completion_tokens=1000))
    return None if prompt is None or completion is None else Price(prompt=prompt * 1000, completion=completion * 1000)


@dataclass(frozen=True)
class Trial:
    model: str
    seconds: float


class ConnectionTests:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._configuration = Configuration(context)

    def list_models(self, connection: Connection, key: str = "", name: str = MAIN) -> list[str]:
        """Fetches the endpoint's models, and saves what it reports about each for that model's profile."""
        self._context.require_admin()
        endpoint = self._configuration.typed_endpoint(connection.but(url=clean_url(connection.url)), key, name)
        if not (models := _with_client(endpoint, Client.models)):
            raise BadInput("The endpoint lists no model. Load one there, or type its name.")
        preferences = self._context.store.preferences
        preferences.change_notes(endpoint.address, models, lambda model, notes: notes.but(listed=models[model]))
        return list(models)

    def connect_usual_model(self, provider: Provider) -> str:
        """Connects the provider's usual model, with the key that it has. Empty if it lists no such model."""
        prices = self._configuration.connection().prices
        connection = Connection(url=provider.url, protocol=provider.protocol, prices=prices)
        if model := usual_model(provider, self.list_models(connection)):
            self._configuration.connect(connection.but(model=model))
        return model

    def local_models(self) -> list[tuple[Provider, str]]:
        """Asks Ollama and LM Studio, at their usual addresses on this computer, for the models that can chat."""
        self._context.require_admin()
        found = []
        for provider in (one for one in PROVIDERS if one.name in LOOKED_FOR):
            with suppress(StudioError):
                found += [(provider, name) for name in self.list_models(Connection(url=provider.url))]
        return [(provider, name) for provider, name in found if "embed" not in name.lower()]

    def check_connection(self, connection: Connection, key: str = "", name: str = MAIN) -> list[Trial]:
        """Sends one tiny request to each chosen model. Nothing is saved."""
        self._context.require_admin()
        endpoint = self._configuration.typed_endpoint(connection, key, name)
        if endpoint.is_built_in or not endpoint.connection.model:
            raise BadInput("Give an address and a model to test.")

        async def each(client: Client) -> list[Trial]:
            return [await _trial(client, model) for model in endpoint.models()]

        return _with_client(endpoint, each)


def _with_client(endpoint: Endpoint, use: Callable[[Client], Awaitable[T]]) -> T:
    async def with_timeout() -> T:
        client = Client(endpoint)
        try:
            return await asyncio.wait_for(use(client), TEST_SECONDS)
        except TimeoutError:
            raise BadInput(f"{endpoint.address} gave no answer in {TEST_SECONDS} s. Check that it is up.") from None
        finally:
            await client.close()

    return asyncio.run(with_timeout())


async def _trial(client: Client, model: str) -> Trial:
    began, prompt = time.monotonic(), user(render("connection/test"))
    request = Request(purpose=Purpose.CONNECTION_TEST, model=model, messages=(prompt,), max_tokens=TEST_TOKENS)
    while True:
        with suppress(FixableRefusal):
            await client.send(request)
            return Trial(model, time.monotonic() - began)
