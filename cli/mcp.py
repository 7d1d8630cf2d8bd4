"""`autoagents mcp`: each saved team as a tool for any MCP client."""

import asyncio
from contextlib import suppress

from autoagents_studio.core.errors import BadInput

from .console import say
from .options import opened
from .progress import tell_of_built_in


def mcp() -> None:
    """Offer each saved team as a tool to an MCP client, over stdio."""
    from . import mcp_server, mcp_tools  # the SDK is slow to import, and no other command needs it

    with opened() as actions:
        if not mcp_tools.teams(actions):
            say("There is no saved team to offer yet. Save one from its Design page, or import one in the Library.")
        with suppress(BadInput):  # the call that starts a run says what is wrong with the endpoint
            tell_of_built_in(actions)
        asyncio.run(mcp_server.serve(actions))
