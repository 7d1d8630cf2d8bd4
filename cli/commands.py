"""The commands, and how their failures are told. Results go to stdout, and all else to stderr."""

import logging
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from autoagents_studio.core.errors import BadInput, NotFound, StudioError

from . import batches, evals, improve, mcp, results, runs, serve, teams, tokens
from .console import WarningHandler, documents_put, put_json, say
from .options import with_option_groups

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
COMMANDS: list[Callable[..., None]] = [serve.serve, teams.draft, teams.check]
COMMANDS += [runs.run, runs.resume, runs.runs, runs.show, runs.pause, runs.cancel]
COMMANDS += [batches.batch, improve.improve, results.export, results.ask, tokens.token, serve.worker, mcp.mcp]
for command in COMMANDS:
    app.command()(with_option_groups(command))
app.add_typer(evals.app, name="eval")


@app.callback(invoke_without_command=True)
def _without_a_command(context: typer.Context, port: Annotated[int | None, serve.PORT] = None) -> None:
    """Design a team of LLM agents, review it, and run it. Without a command, open the app."""
    if context.invoked_subcommand is None:
        serve.serve(port)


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
        if "--json" in sys.argv and not (isinstance(error, BadInput) or documents_put):
            put_json({"status": "failed", "error": str(error)})
        sys.exit(2 if isinstance(error, BadInput) else 1)
