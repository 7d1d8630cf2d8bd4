"""Tool settings: permissions, the search provider and the MCP servers."""

import asyncio

from ...errors import BadInput
from ...llm.models.endpoint import clean_key, clean_url
from ...tools.mcp import mcp_client, mcp_config
from ...tools.sandbox import bubblewrap
from ...tools.tool_settings import TAVILY_KEY, Permission, ToolSettings
from ..action_context import ActionContext


class Toolset:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._preferences = context.store.preferences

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
        """Returns how to get a sandbox, or an empty string if one works here."""
        return bubblewrap.missing()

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
        """Returns the text that `set_mcp_servers` takes, with a placeholder for each secret. Empty without servers."""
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
        # Starting them may have taken a minute, so keep any other settings saved meanwhile.
        mcp_secret_names = [name for name in before | secrets if name.startswith(mcp_config.PREFIX)]
        self._preferences.secrets.change({name: secrets.get(name) for name in mcp_secret_names})
        self._preferences.put("tools", self.tools().with_servers(listed))
