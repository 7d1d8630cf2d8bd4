"""The user's choice of models, tools and limits."""

import asyncio
import os
import re
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, TypeVar

from autoagents_studio.prompts import render

from ..disk import expanded
from ..errors import BadInput
from ..llm import prices
from ..llm.builtin import models as built_in
from ..llm.client import Client
from ..llm.endpoint import Connection, Endpoint, Price, clean_key, clean_url
from ..llm.faults import FixableRefusal
from ..llm.messages import Request, Usage, user
from ..llm.providers import PROVIDERS, protocol_at
from ..llm.purposes import Purpose
from ..store.preferences import Defaults, Limits
from ..text import one_line, suggest
from ..tools import mcp_client, mcp_config, sandbox
from ..tools.settings import TAVILY_KEY, Permission, ToolSettings
from . import amounts
from .context import ActionContext
from .cost_limits import UnpricedLimit, refusing_unpriced_limits, unpriced_limits

Found = TypeVar("Found")

TEST_TOKENS = 64
TEST_SECONDS = 90
REPOSITORY = re.compile(r"\w[\w.-]*/[\w.-]+(/.+\.gguf)?")


@dataclass(frozen=True)
class Download:
    model: str
    size: str

    @property
    def notice(self) -> str:
        return f"The first use of {self.model} downloads it from Hugging Face, once: {self.size}."


@dataclass(frozen=True)
class Trial:
    model: str
    seconds: float


class Configuration:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._preferences = context.store.preferences

    def endpoint(self) -> Endpoint:
        """What a job started now would use. Raises `BadInput` if the environment is half set."""
        return self._preferences.endpoint()

    def built_in_name(self) -> str:
        """Empty until the built-in model has first been started."""
        return self._context.runner.built_in.name(self.endpoint().connection.built_in)

    def is_chosen(self) -> bool:
        return not self.endpoint().is_built_in or self._preferences.get("connection", Connection) is not None

    def built_in_models(self) -> list[str]:
        return [model.name for model in built_in.KNOWN]

    def download_for(self, choice: str) -> Download | None:
        """What the first use of this built-in model would fetch. None if it is on disk, or is no known model."""
        return _download(built_in.to_download(choice))

    def next_download(self) -> Download | None:
        """What a job started now would fetch."""
        endpoint = self.endpoint()
        return self.download_for(endpoint.connection.built_in) if endpoint.is_built_in else None

    def better_built_in(self) -> Download | None:
        """The default model, where a weaker one is in use only because it was on disk already."""
        endpoint = self.endpoint()
        return _download(built_in.upgrade_for(endpoint.connection.built_in)) if endpoint.is_built_in else None

    def overrides(self) -> list[str]:
        """The variables that take the place of what is saved."""
        env = self._preferences.environment
        given = {"OPENAI_BASE_URL": env.base_url, "AUTOAGENTS_MODEL": env.model}
        given["AUTOAGENTS_PROTOCOL"] = env.protocol if env.base_url or env.model else ""
        given["AUTOAGENTS_BUILTIN_MODEL"] = "" if env.base_url or env.model else env.builtin_model
        return [name for name, value in given.items() if value]

    def has_shared_database(self) -> bool:
        return bool(self._preferences.environment.database_url)

    def connection(self) -> Connection:
        return self._preferences.get("connection", Connection) or Connection()

    def to_edit(self) -> Connection:
        """What is in force, even if it still lacks a model; where the environment is unusable, what is saved."""
        try:
            return self._preferences.connection()
        except BadInput:
            return self.connection()

    def at_address(self, connection: Connection, url: str) -> Connection:
        """With the protocol that is spoken there. Raises `BadInput` unless it is an endpoint's URL."""
        url, current = clean_url(url), self.to_edit()
        return connection.but(url=url, protocol=current.protocol if url == current.url else protocol_at(url))

    def key_source(self, url: str) -> Literal["environment", "saved", ""]:
        if self._preferences.key_in_environment(url := clean_url(url)):
            return "environment"
        return "saved" if self._preferences.key_for(url) else ""

    def provider_without_key(self) -> str:
        """The name of the provider in use, if it is a hosted one and has no key."""
        endpoint = self.endpoint()
        hosted = {provider.url: provider.name for provider in PROVIDERS if not provider.local}
        return "" if endpoint.key else hosted.get(endpoint.connection.url, "")

    def connect(self, connection: Connection, key: str = "") -> None:
        """Without a `key`, the one that was saved for this address stays."""
        self._context.require_admin()
        endpoint = self._endpoint(connection, key)
        if endpoint.connection.url and not endpoint.connection.model:
            raise BadInput("No model is chosen. Type its name, or fetch the endpoint's list.")
        if endpoint.is_built_in and endpoint.connection.built_in:
            self._refuse_unknown_weights(endpoint.connection.built_in)
        self._put_priced("connection", endpoint.connection)
        if key.strip() and not endpoint.is_built_in:
            self._preferences.secrets.change({endpoint.address: endpoint.key})

    def forget_key(self, url: str) -> None:
        self._context.require_admin()
        self._preferences.secrets.change({clean_url(url): None})

    def list_models(self, connection: Connection, key: str = "") -> list[str]:
        """What the list says about each model is kept for its profile."""
        self._context.require_admin()
        endpoint = self._endpoint(connection.but(url=clean_url(connection.url)), key)
        if not (models := self._using(endpoint, Client.models)):
            raise BadInput("The endpoint lists no model. Load one there, or type its name.")
        self._preferences.change_notes(endpoint.address, models, lambda model, notes: notes.but(listed=models[model]))
        return list(models)

    def try_out(self, connection: Connection, key: str = "") -> list[Trial]:
        """One tiny request to each chosen model. Nothing is saved."""
        self._context.require_admin()
        endpoint = self._endpoint(connection, key)
        if endpoint.is_built_in or not endpoint.connection.model:
            raise BadInput("Give an address and a model to test.")

        async def each(client: Client) -> list[Trial]:
            return [await _trial(client, model) for model in endpoint.models()]

        return self._using(endpoint, each)

    def prices_in_use(self) -> dict[str, Price | None]:
        endpoint = self.endpoint()
        return {model: _price(endpoint, model) for model in endpoint.models()}

    def set_prices(self, rows: Iterable[tuple[str, str, str]]) -> None:
        """Each row is a model with its prices for input and output, as typed. Emptying both removes a price."""
        self._context.require_admin()
        own: dict[str, Price] = {}
        may_be_empty = {"", *self.connection().prices, *Endpoint(self.to_edit()).models()}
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
        self._put_priced("connection", self.connection().but(prices=own))

    def unpriced_limits(self) -> list[UnpricedLimit]:
        """None can be saved, but the environment may name another model since."""
        self._context.require_admin()
        return unpriced_limits(self._context.store)

    def defaults(self) -> Defaults:
        return self._preferences.defaults()

    def set_defaults(self, defaults: Defaults) -> None:
        self._context.require_admin()
        self._put_priced("defaults", defaults)

    def calls_at_once(self) -> int | None:
        return self._preferences.limits().calls_at_once

    def set_calls_at_once(self, limit: int | None) -> None:
        self._context.require_admin()
        self._preferences.put("limits", Limits(calls_at_once=limit))

    def tools(self) -> ToolSettings:
        return self._preferences.tools()

    def set_tools(self, tools: ToolSettings, tavily_key: str = "") -> None:
        self._context.require_admin()
        if tools.search == "searxng":
            try:
                tools = tools.but(searxng_url=clean_url(tools.searxng_url))
            except BadInput:
                raise BadInput(
                    "SearXNG's address should be a URL such as http://localhost:8080, with no password or query."
                ) from None
        if tavily_key.strip():
            self._preferences.secrets.change({TAVILY_KEY: clean_key(tavily_key)})
        elif tools.search == "tavily" and not self.has_tavily_key():
            raise BadInput("Tavily needs a key. Paste yours, or choose another search provider.")
        self._preferences.put("tools", tools)

    def permit(self, name: str, permission: Permission) -> None:
        self._context.require_admin()
        with self._context.store.transaction():
            self._preferences.put("tools", self.tools().permitting(name, permission))

    def missing_sandbox(self) -> str:
        """Empty if a sandbox works here. Otherwise, how to get one."""
        return sandbox.missing()

    def has_tavily_key(self) -> bool:
        return TAVILY_KEY in self._preferences.tool_secrets()

    def has_saved_tavily_key(self) -> bool:
        return TAVILY_KEY in self._preferences.secrets.read()

    def forget_tavily_key(self) -> None:
        self._context.require_admin()
        if self.tools().search == "tavily" and not self._preferences.environment.tavily_key:
            raise BadInput("Searches use this key. Save another search provider first.")
        self._preferences.secrets.change({TAVILY_KEY: None})

    def mcp_servers(self) -> str:
        """As the text that `set_mcp_servers` takes, with a placeholder for each secret. Empty if there are none."""
        servers = self.tools().servers
        return mcp_config.show_servers(servers) if servers else ""

    def set_mcp_servers(self, text: str) -> None:
        """Each server is started and asked for its tools. If one fails, nothing is saved."""
        self._context.require_admin()
        tools, before = self.tools(), self._preferences.secrets.read()
        servers, secrets = mcp_config.parse_servers(text, before, tools.servers)
        listed = [
            server if server.disabled else server.but(tools=asyncio.run(mcp_client.list_tools(server, secrets)))
            for server in servers
        ]
        # Starting them may have taken a minute, and what else was saved meanwhile must stay.
        theirs = [name for name in before | secrets if name.startswith(mcp_config.PREFIX)]
        self._preferences.secrets.change({name: secrets.get(name) for name in theirs})
        self._preferences.put("tools", self.tools().with_servers(listed))

    def _put_priced(self, name: str, value: Connection | Defaults) -> None:
        with refusing_unpriced_limits(self._context.store):
            self._preferences.put(name, value)

    def _refuse_unknown_weights(self, choice: str) -> None:
        known = self.built_in_models()
        if not (choice.lower() in map(str.lower, known) or REPOSITORY.fullmatch(choice) or _is_file(choice)):
            raise BadInput(
                f"'{one_line(choice)}' is neither a file on this computer nor a repository such as owner/name. "
                + suggest(choice, known)
            )

    def _endpoint(self, connection: Connection, key: str) -> Endpoint:
        url = clean_url(connection.url) if connection.url.strip() else ""
        if "your-resource" in url:  # someone may own that name, and would get the key
            raise BadInput("The address still says YOUR-RESOURCE. Put the name of your Azure resource there.")
        names = {name: value.strip() for name, value in connection if isinstance(value, str)}
        return Endpoint(connection.but(**names | {"url": url}), clean_key(key) or self._preferences.key_for(url))

    def _using(self, endpoint: Endpoint, use: Callable[[Client], Awaitable[Found]]) -> Found:
        async def briefly() -> Found:
            client = Client(endpoint)
            try:
                return await asyncio.wait_for(use(client), TEST_SECONDS)
            except TimeoutError:
                raise BadInput(f"{endpoint.address} gave no answer in {TEST_SECONDS} s. Check that it is up.") from None
            finally:
                await client.close()

        return asyncio.run(briefly())


def _download(model: built_in.Model | None) -> Download | None:
    return Download(model.name, built_in.download_size(model)) if model else None


def _is_file(path: str) -> bool:
    return os.path.isfile(expanded(path))  # noqa: PTH113 - pathlib raises on a path that cannot be


def _price(endpoint: Endpoint, model: str) -> Price | None:
    """Asked for a thousand tokens, since a million in one request would reach the dearer rate for long prompts."""
    prompt = prices.cost(endpoint, model, Usage(prompt_tokens=1000, completion_tokens=0))
    completion = prices.cost(endpoint, model, Usage(prompt_tokens=0, completion_tokens=1000))
    return None if prompt is None or completion is None else Price(prompt=prompt * 1000, completion=completion * 1000)


async def _trial(client: Client, model: str) -> Trial:
    began, prompt = time.monotonic(), user(render("connection/test"))
    request = Request(purpose=Purpose.CONNECTION_TEST, model=model, messages=(prompt,), max_tokens=TEST_TOKENS)
    while True:
        with suppress(FixableRefusal):
            await client.send(request)
            return Trial(model, time.monotonic() - began)
