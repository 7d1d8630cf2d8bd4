"""Registers the commands and reports their errors. Results go to stdout, and everything else to stderr."""

import logging
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from autoagents_studio.core.errors import BadInput, NotFound, StudioError

from . import batch_command, eval_commands, improve_command, run_commands, server_commands, team_commands
from .console import WarningHandler, print_json, printed_documents, say
from .options import with_option_groups

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
COMMANDS: list[Callable[..., None]] = [server_commands.serve, team_commands.draft, team_commands.check]
COMMANDS += [
    run_commands.run,
    run_commands.update,
    run_commands.revise,
    run_commands.resume,
    run_commands.runs,
    run_commands.show,
    run_commands.pause,
    run_commands.cancel,
]
COMMANDS += [
    batch_command.batch,
    improve_command.improve,
    run_commands.export,
    run_commands.ask,
    server_commands.token,
    server_commands.worker,
    server_commands.mcp,
]
for command in COMMANDS:
    app.command()(with_option_groups(command))
app.add_typer(eval_commands.app, name="eval")


@app.callback(invoke_without_command=True)
def _without_a_command(context: typer.Context, port: Annotated[int | None, server_commands.PORT] = None) -> None:
    """Design a team of LLM agents, review it, and run it. Without a command, open the app."""
    if context.invoked_subcommand is None:
        server_commands.serve(port)


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    logging.getLogger("autoagents_studio").addHandler(WarningHandler(logging.WARNING))
    try:
        app()
    except StudioError as error:
        say(str(error), "red")
        if isinstance(error, NotFound) and error.listed_by:
            say(f"List them with: autoagents {error.listed_by}")
        if "--json" in sys.argv and not (isinstance(error, BadInput) or printed_documents):
            print_json({"status": "failed", "error": str(error)})
        sys.exit(2 if isinstance(error, BadInput) else 1)
