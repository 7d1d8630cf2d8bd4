"""The tools of one job, as the user's settings allow them."""

from collections.abc import Mapping
from dataclasses import replace

from .define import define
from .files import LIST_FILES, READ_FILE, WRITE_FILE
from .search import SEARCH_ATTACHMENTS
from .settings import ToolSettings
from .tool import Outcome, Tool, Workspace


async def _nobody_answers(_: Workspace, question: str) -> Outcome:
    return Outcome(text="Nobody is here to answer. Go on with your best assumption, and state it in your result.")


# Where a person attends, the agent's loop takes this call itself and waits for them.
ASK_USER = define("ask_user", "Ask the user what only they can know.", _nobody_answers, {"question": "string"})


class Toolbox:
    def __init__(self, settings: ToolSettings, secrets: Mapping[str, str]) -> None:
        self._settings = settings
        self._secrets = secrets
        self._offered = settings.offered()

    def tool(self, name: str) -> Tool | None:
        """None if there is no such tool, or it is switched off."""
        tools = {tool.name: tool for tool in (READ_FILE, WRITE_FILE, LIST_FILES, SEARCH_ATTACHMENTS, ASK_USER)}
        if name not in self._offered or name not in tools:
            return None
        return replace(tools[name], asks=self._settings.permission(name) == "ask")

    async def close(self) -> None:
        """Release what the tools hold."""
