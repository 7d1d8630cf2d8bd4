"""The commands for servers: the web app, workers, API tokens and the MCP server."""

import asyncio
import os
import signal
import sys
import threading
from contextlib import suppress
from importlib.resources import files
from typing import Annotated

from typer import Argument, Option

from autoagents_studio.core.access import Access, is_loopback
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.studio import Studio

from .console import print_result, say
from .options import open_actions
from .progress import announce_built_in

PORT = Option(min=1, max=65535, metavar="N", help="The port. By default the first free one from 8501.")
HOST = Option(metavar="ADDRESS", help="Where to listen. Beyond this computer, sign-in must be set up.")
ANYONE = Option("--let-anyone-in", help="Listen beyond this computer without sign-in. Visitors get your rights.")
LOOPBACK = "127.0.0.1"


def serve(
    port: Annotated[int | None, PORT] = None,
    host: Annotated[str, HOST] = LOOPBACK,
    let_anyone_in: Annotated[bool, ANYONE] = False,
) -> None:
    """Open the app in the browser."""
    from streamlit.web import cli

    if let_anyone_in:
        os.environ["AUTOAGENTS_LET_ANYONE_IN"] = "yes"
    access = Access.checked()
    access.refuse_exposure(host)
    Studio().close()  # fails early with one clear message if the home folder or database is unusable
    names = [access.public_host] if access.signs_in else [LOOPBACK, "localhost", host] if is_loopback(host) else ["*"]
    # With browser.serverAddress set, Streamlit does not look up this computer's public address online.
    options = ["--server.address", host, "--browser.serverAddress", access.public_host or host]
    options += [word for name in names for word in ("--server.allowedHosts", name)]
    options += ["--server.port", str(port)] if port else []
    options += ["--server.headless", "true"] if access.signs_in or not is_loopback(host) else []
    sys.exit(cli.main(["run", str(files("autoagents_studio") / "app.py"), *options], prog_name="autoagents"))


def worker() -> None:
    """Take jobs from a shared PostgreSQL database, until Ctrl-C."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with Studio() as studio:
        configuration = studio.actions().configuration
        if not configuration.has_shared_database():
            raise BadInput(
                "A worker takes its jobs from PostgreSQL. Set AUTOAGENTS_DATABASE_URL to the app's value. "
                "With the embedded database, the app and the commands run their own jobs."
            )
        address = configuration.endpoint().address
        studio.recover_jobs()
        say(f"Taking jobs, for the endpoint {address}. Ctrl-C hands them to the other workers.")
        while not stop.wait(1):  # Windows delivers no signal during a wait with no timeout
            pass


def token(
    name: Annotated[str, Argument(metavar="NAME", help="Its label, such as the program that will use it.")],
    revoke: Annotated[bool, Option("--revoke", help="Withdraw the token of this name.")] = False,
) -> None:
    """Print a new token for the HTTP API. It is not shown again."""
    with open_actions() as actions:
        if revoke:
            actions.api_tokens.withdraw(name)
            say("The token is withdrawn.")
        else:
            print_result(actions.api_tokens.make(name))


def mcp() -> None:
    """Offer each saved team as a tool to an MCP client, over stdio."""
    from . import mcp_server, mcp_tools  # the SDK is slow to import, and no other command needs it

    with open_actions() as actions:
        if not mcp_tools.teams(actions):
            say("There is no saved team to offer yet. Save one from its Design page, or import one in the Library.")
        with suppress(BadInput):  # a bad endpoint is reported when a run starts
            announce_built_in(actions)
        asyncio.run(mcp_server.serve(actions))
