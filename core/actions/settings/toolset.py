"""Tool settings: permissions, the search provider and the MCP servers."""

import asyncio
from collections.abc import Mapping

from ...errors import BadInput
from ...llm.models.endpoint import clean_key, clean_url
from ...tools.mcp import mcp_client, mcp_config, mcp_sign_in
from ...tools.sandbox import bubblewrap
from ...tools.tool_settings import TAVILY_KEY, McpServer, Permission, ToolSettings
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
        """Each server is started and asked for its tools. If one fails, other than for a sign-in, nothing is saved."""
        self._context.require_admin()
        tools, before = self.tools(), self._preferences.secrets.read()
        servers, secrets = mcp_config.parse_servers(text, before, tools.servers)
        listed = [server if server.disabled else self._listed(server, secrets) for server in servers]
        # Starting them may have taken a minute, so keep any other settings saved meanwhile.
        mcp_secret_names = [name for name in before | secrets if name.startswith(mcp_config.PREFIX)]
        kept = tuple(map(mcp_sign_in.prefix_of, servers))
        gone = [name for name in before if name.startswith(mcp_sign_in.PREFIX) and not name.startswith(kept)]
        self._preferences.secrets.change({name: secrets.get(name) for name in mcp_secret_names} | dict.fromkeys(gone))
        self._preferences.put("tools", self.tools().with_servers(listed))

    def is_signed_in(self, server: McpServer) -> bool:
        return asyncio.run(self._sign_in(server).is_done())

    def begin_sign_in(self, server: McpServer, app_url: str) -> str:
        """Returns the address at which the user approves."""
        self._context.require_admin()
        return asyncio.run(self._sign_in(server).begin(app_url, self._context.user))

    def finish_sign_in(self, callback_url: str) -> str:
        """Stores the tokens, lists the server's tools, and returns its name."""
        self._context.require_admin()
        for server in (one for one in self.tools().servers if one.signs_in):
            if asyncio.run(self._sign_in(server).finish(callback_url, self._context.user)):
                listed, tools = self._listed(server, self._preferences.secrets.read()), self.tools()
                servers = [listed if one.name == server.name else one for one in tools.servers]
                self._preferences.put("tools", tools.with_servers(servers))
                return server.name
        raise BadInput("That sign-in has expired, or its server was changed meanwhile. Sign in again.")

    def sign_out(self, server: McpServer) -> None:
        """Deletes its tokens, and asks the provider to revoke them."""
        self._context.require_admin()
        asyncio.run(self._sign_in(server).auth.delete_tokens())

    def _listed(self, server: McpServer, secrets: Mapping[str, str]) -> McpServer:
        try:
            tools = asyncio.run(mcp_client.list_tools(server, secrets, self._preferences.secrets))
        except mcp_sign_in.SignInNeeded:
            return server.but(signs_in=True)
        has_tokens = any(name.startswith(mcp_sign_in.prefix_of(server)) for name in self._preferences.secrets.read())
        return server.but(tools=tools, signs_in=has_tokens)

    def _sign_in(self, server: McpServer) -> mcp_sign_in.SignIn:
        secrets = self._preferences.secrets
        return mcp_sign_in.SignIn(server, mcp_client.ResolvedServer(server, secrets.read()).url, secrets)
