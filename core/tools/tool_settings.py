"""Which tools agents may use, and how they reach the outside. Secrets are only named here."""

import re
from collections.abc import Iterable
from typing import Literal, Self

from ..design.model import PREDEFINED_TOOLS
from ..llm.messages import Json
from ..text.strings import one_line
from ..values import Value, fingerprint

Permission = Literal["allow", "ask", "deny"]

TAVILY_KEY = "TAVILY_API_KEY"
"""The name of Tavily's key among the secrets."""

PACKAGES = "pandas, matplotlib, openpyxl, python-docx, python-pptx and pytest"
SUMMARIES = {
    "read_file": "read a file that an earlier step saved",
    "write_file": "save a file",
    "edit_file": "change a part of a saved file",
    "list_files": "list the files",
    "run_python": "run Python code or tests, compute on tables, or make charts and Office files",
    "search_attachments": "search the attached documents",
    "web_search": "search the web",
    "fetch_page": "read a web page",
    "ask_user": "ask the user a question",
    "read_input": "read the rest of an earlier step's output",
}
OFF_BY_DEFAULT = ("web_search", "fetch_page")


class McpTool(Value):
    name: str
    description: str = ""
    parameters: Json = {"type": "object", "properties": {}}  # noqa: RUF012


class McpServer(Value):
    """A command to start, or an address. Any value of the form `<secret NAME>` stands for that secret."""

    name: str
    command: str = ""
    args: tuple[str, ...] = ()
    cwd: str = ""
    env: dict[str, str] = {}  # noqa: RUF012
    url: str = ""
    headers: dict[str, str] = {}  # noqa: RUF012
    disabled: bool = False
    signs_in: bool = False
    """It has asked for an OAuth sign-in."""
    tools: tuple[McpTool, ...] = ()
    """The tools as last listed, so that the rules and the Planner know them without starting the server."""

    @property
    def program(self) -> tuple[object, ...]:
        """Identifies what is started or called. If it changes, this counts as a different server."""
        return self.command, self.args, self.cwd, self.url

    def name_of(self, tool: McpTool) -> str:
        """The name that agents use. Providers take only 64 plain characters, and two servers may share a tool name."""
        full = f"{self.name}__{tool.name}"
        plain = re.sub(r"[^A-Za-z0-9_-]", "_", full)
        return full if plain == full and len(full) <= 64 else f"{plain[:59]}_{fingerprint(full)[:4]}"


class ToolSettings(Value):
    permissions: dict[str, Permission] = {}  # noqa: RUF012
    """Only the user's explicit choices. `permission` supplies the defaults."""
    search: Literal["ddgs", "searxng", "tavily"] = "ddgs"
    searxng_url: str = ""
    allowed_hosts: tuple[str, ...] = ()
    """Private hosts that `fetch_page` may reach, each as `host` or `host:port`."""
    servers: tuple[McpServer, ...] = ()

    def permission(self, name: str) -> Permission:
        if name in self.permissions:
            return self.permissions[name]
        if name in OFF_BY_DEFAULT:
            return "deny"
        return "allow" if name in PREDEFINED_TOOLS else "ask"

    def permitting(self, name: str, permission: Permission) -> Self:
        return self.but(permissions={**self.permissions, name: permission})

    def with_servers(self, servers: Iterable[McpServer]) -> Self:
        """Replaces the servers. A removed tool loses its permission, and a changed program never inherits `allow`."""
        changed = self.but(servers=servers)
        before, after = self.mcp_tools(), changed.mcp_tools()

        def stays(name: str, permission: Permission) -> bool:
            if name not in before or name not in after:
                return name in PREDEFINED_TOOLS
            return permission != "allow" or before[name][0].program == after[name][0].program

        return changed.but(permissions={name: kept for name, kept in self.permissions.items() if stays(name, kept)})

    def mcp_tools(self) -> dict[str, tuple[McpServer, McpTool]]:
        return {server.name_of(tool): (server, tool) for server in self.servers for tool in server.tools}

    def known(self) -> list[str]:
        """Every tool's name, switched on or not."""
        return [*PREDEFINED_TOOLS, *self.mcp_tools()]

    def offered(self) -> dict[str, str]:
        """The tools that are switched on, each with a few words for the Planner."""
        added = {
            name: one_line(tool.description or tool.name)
            for name, (server, tool) in self.mcp_tools().items()
            if not server.disabled
        }
        return {name: words for name, words in (SUMMARIES | added).items() if self.permission(name) != "deny"}
