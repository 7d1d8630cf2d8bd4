"""The user's choice of models, tools and limits."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, TypeVar

from autoagents_studio.prompts import render

from ..design.settings import Settings
from ..errors import BadInput
from ..llm.client import Client
from ..llm.endpoint import Connection, Endpoint, clean_key, clean_url
from ..llm.faults import ModelFault
from ..llm.messages import Request, user
from ..store.jobs import Caps
from ..tools import mcp_client, mcp_config
from ..tools.settings import TAVILY_KEY, ToolSettings
from ..values import Value
from .workbench import Workbench

Found = TypeVar("Found")

TEST_TOKENS = 64
TEST_SECONDS = 90


class Defaults(Value):
    """What a design or a run starts with in the app."""

    settings: Settings = Settings()
    caps: Caps = Caps()


@dataclass(frozen=True)
class Trial:
    model: str
    seconds: float


class Configuration:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._preferences = bench.store.preferences

    def endpoint(self) -> Endpoint:
        """What a job started now would use. Raises `BadInput` if the environment is half set."""
        return self._preferences.endpoint()

    def built_in_name(self) -> str:
        """Empty until the built-in model has first been started."""
        return self._bench.runner.built_in.name(self.endpoint().connection.built_in)

    def is_chosen(self) -> bool:
        return not self.endpoint().is_built_in or self._preferences.get("connection", Connection) is not None

    def built_in_models(self) -> list[str]:
        from ..llm.builtin.weights import KNOWN  # slow to import

        return [source.name for source in KNOWN]

    def overrides(self) -> list[str]:
        """The variables that take the place of what is saved."""
        env = self._preferences.environment
        given = {"OPENAI_BASE_URL": env.base_url, "AUTOAGENTS_MODEL": env.model}
        given["AUTOAGENTS_BUILTIN_MODEL"] = "" if env.base_url or env.model else env.builtin_model
        return [name for name, value in given.items() if value]

    def connection(self) -> Connection:
        return self._preferences.get("connection", Connection) or Connection()

    def to_edit(self) -> Connection:
        """What is in force, even if it still lacks a model; where the environment is unusable, what is saved."""
        try:
            return self._preferences.connection()
        except BadInput:
            return self.connection()

    def key_source(self, url: str) -> Literal["environment", "saved", ""]:
        if self._preferences.key_in_environment(url := clean_url(url)):
            return "environment"
        return "saved" if self._preferences.key_for(url) else ""

    def connect(self, connection: Connection, key: str = "") -> None:
        """Without a `key`, the one that was saved for this address stays."""
        endpoint = self._endpoint(connection, key)
        if endpoint.connection.url and not endpoint.connection.model:
            raise BadInput("No model is chosen. Type its name, or fetch the endpoint's list.")
        if key.strip() and not endpoint.is_built_in:
            self._preferences.secrets.change({endpoint.place: endpoint.key})
        self._preferences.put("connection", endpoint.connection)

    def forget_key(self, url: str) -> None:
        self._preferences.secrets.change({clean_url(url): ""})

    def list_models(self, connection: Connection, key: str = "") -> list[str]:
        return self._using(self._endpoint(connection, key), Client.models)

    def try_out(self, connection: Connection, key: str = "") -> list[Trial]:
        """One tiny request to each chosen model. Nothing is saved."""
        endpoint = self._endpoint(connection, key)
        if endpoint.is_built_in or not endpoint.connection.model:
            raise BadInput("Give an address and a model to test.")

        async def each(client: Client) -> list[Trial]:
            models = dict.fromkeys(
                [endpoint.model_for("agent"), endpoint.model_for("planner"), endpoint.model_for("observer")]
            )
            return [await _trial(client, model) for model in models]

        return self._using(endpoint, each)

    def defaults(self) -> Defaults:
        return self._preferences.get("defaults", Defaults) or Defaults()

    def set_defaults(self, defaults: Defaults) -> None:
        self._preferences.put("defaults", defaults)

    def tools(self) -> ToolSettings:
        return self._preferences.tools()

    def set_tools(self, tools: ToolSettings, tavily_key: str = "") -> None:
        if tavily_key.strip():
            self._preferences.secrets.change({TAVILY_KEY: clean_key(tavily_key)})
        self._preferences.put("tools", tools)

    def has_tavily_key(self) -> bool:
        return TAVILY_KEY in self._preferences.tool_secrets()

    def set_mcp_servers(self, text: str) -> None:
        """Each server is started and asked for its tools. If one fails, nothing is saved."""
        tools, before = self.tools(), self._preferences.secrets.read()
        servers, secrets = mcp_config.parse_servers(text, before, tools.servers)
        listed = [
            server if server.disabled else server.but(tools=asyncio.run(mcp_client.list_tools(server, secrets)))
            for server in servers
        ]
        self._preferences.secrets.change(dict.fromkeys(before, "") | dict(secrets))
        self._preferences.put("tools", tools.but(servers=listed))

    def _endpoint(self, connection: Connection, key: str) -> Endpoint:
        url = clean_url(connection.url) if connection.url.strip() else ""
        names = {name: value.strip() for name, value in connection if isinstance(value, str)}
        return Endpoint(connection.but(**names | {"url": url}), clean_key(key) or self._preferences.key_for(url))

    def _using(self, endpoint: Endpoint, use: Callable[[Client], Awaitable[Found]]) -> Found:
        async def briefly() -> Found:
            client = Client(endpoint)
            try:
                return await asyncio.wait_for(use(client), TEST_SECONDS)
            except TimeoutError:
                raise BadInput(f"{endpoint.place} gave no answer in {TEST_SECONDS} s. Check that it is up.") from None
            finally:
                await client.close()

        return asyncio.run(briefly())


async def _trial(client: Client, model: str) -> Trial:
    began, request = time.monotonic(), Request(model, [user(render("connection/test"))], TEST_TOKENS)
    while True:
        body = client.body(request)
        try:
            await client.send(body)
        except ModelFault as fault:
            if not (fault.kind == "refused" and client.work_around(fault, body)):
                raise
        else:
            return Trial(model, time.monotonic() - began)
