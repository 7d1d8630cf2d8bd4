"""Asking an endpoint for its models, and trying them out, before the choice is saved."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from autoagents_studio.prompts import render

from ..errors import BadInput
from ..llm.client import Client
from ..llm.endpoint import MAIN, Connection, Endpoint, clean_url
from ..llm.faults import FixableRefusal
from ..llm.messages import Request, user
from ..llm.purposes import Purpose
from .configuration import Configuration
from .context import ActionContext

Found = TypeVar("Found")

TEST_TOKENS = 64
TEST_SECONDS = 90


@dataclass(frozen=True)
class Trial:
    model: str
    seconds: float


class Trials:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._configuration = Configuration(context)

    def list_models(self, connection: Connection, key: str = "", name: str = MAIN) -> list[str]:
        """What the list says about each model is kept for its profile."""
        self._context.require_admin()
        endpoint = self._configuration.as_typed(connection.but(url=clean_url(connection.url)), key, name)
        if not (models := _using(endpoint, Client.models)):
            raise BadInput("The endpoint lists no model. Load one there, or type its name.")
        preferences = self._context.store.preferences
        preferences.change_notes(endpoint.address, models, lambda model, notes: notes.but(listed=models[model]))
        return list(models)

    def try_out(self, connection: Connection, key: str = "", name: str = MAIN) -> list[Trial]:
        """One tiny request to each chosen model. Nothing is saved."""
        self._context.require_admin()
        endpoint = self._configuration.as_typed(connection, key, name)
        if endpoint.is_built_in or not endpoint.connection.model:
            raise BadInput("Give an address and a model to test.")

        async def each(client: Client) -> list[Trial]:
            return [await _trial(client, model) for model in endpoint.models()]

        return _using(endpoint, each)


def _using(endpoint: Endpoint, use: Callable[[Client], Awaitable[Found]]) -> Found:
    async def briefly() -> Found:
        client = Client(endpoint)
        try:
            return await asyncio.wait_for(use(client), TEST_SECONDS)
        except TimeoutError:
            raise BadInput(f"{endpoint.address} gave no answer in {TEST_SECONDS} s. Check that it is up.") from None
        finally:
            await client.close()

    return asyncio.run(briefly())


async def _trial(client: Client, model: str) -> Trial:
    began, prompt = time.monotonic(), user(render("connection/test"))
    request = Request(purpose=Purpose.CONNECTION_TEST, model=model, messages=(prompt,), max_tokens=TEST_TOKENS)
    while True:
        with suppress(FixableRefusal):
            await client.send(request)
            return Trial(model, time.monotonic() - began)
