"""The tools of one job, as the user's settings allow them."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace

from .attachment_search import SEARCH_ATTACHMENTS
from .file_tools import EDIT_FILE, LIST_FILES, READ_FILE, READ_INPUT, WRITE_FILE
from .mcp.mcp_client import McpConnection
from .mcp.mcp_sign_in import SecretFile
from .sandbox.run_python import run_python
from .tool import Outcome, Tool, ToolContext, define
from .tool_settings import ToolSettings
from .web.fetch import fetch_page
from .web.web_search import web_search


async def _nobody_answers(_: ToolContext, question: str) -> Outcome:
    return Outcome(text="Nobody is here to answer. Go on with your best assumption, and state it in your result.")


# Runs only in unattended runs. Otherwise the agent's loop intercepts the call and waits for the user.
ASK_USER_UNATTENDED = define("ask_user", "Ask the user what only they can know.", _nobody_answers)


class Toolbox:
    def __init__(self, settings: ToolSettings, secrets: Mapping[str, str], tokens: SecretFile | None = None) -> None:
        self._settings = settings
        self._offered = settings.offered()
        self._connections = {server.name: McpConnection(server, secrets, tokens) for server in settings.servers}
        tools = [READ_FILE, READ_INPUT, WRITE_FILE, EDIT_FILE, LIST_FILES, SEARCH_ATTACHMENTS, ASK_USER_UNATTENDED]
        tools += [web_search(settings, secrets), fetch_page(settings.allowed_hosts)]
        tools += [self._connections[server.name].tool(listed) for server, listed in settings.mcp_tools().values()]
        self._tools = {tool.name: tool for tool in tools}

    def tool(self, name: str) -> Tool | None:
        """None if there is no such tool, or it is switched off."""
        if name not in self._offered:
            return None
        # Making `run_python` starts a trial sandbox, which a job without that tool should not wait for.
        tool = run_python() if name == "run_python" else self._tools[name]
        return replace(tool, asks=tool.asks or self._settings.permission(name) == "ask")

    async def close(self) -> None:
        """Stop the MCP servers that were started."""
        await asyncio.gather(*(connection.close() for connection in self._connections.values()))
