"""`autoagents mcp`: each saved team as a tool for any MCP client."""

import asyncio
import re
from collections import Counter
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.actions.library import ListedDesign
from autoagents_studio.core.actions.runs import RunOptions
from autoagents_studio.core.errors import BadInput, StudioError
from autoagents_studio.core.text import fold, one_line, suggest
from autoagents_studio.core.views import Design, Json, RunSpec

from .console import say
from .options import opened

if TYPE_CHECKING:
    from mcp.server import ServerRequestContext

MOST_TEAMS = 500
POLL_SECONDS = 0.2
ARGUMENTS = {
    "type": "object",
    "properties": {"task": {"type": "string", "description": "What the team should deliver, with all it must know."}},
    "required": ["task"],
    "additionalProperties": False,
}


def mcp() -> None:
    """Offer each saved team as a tool to an MCP client, over stdio."""
    with opened() as actions:
        if not _teams(actions):
            say("There is no saved team to offer yet. Save one from its Design page, or import one in the Library.")
        asyncio.run(_serve(actions))


async def _serve(actions: Actions) -> None:
    # Slow to import, and no other command needs them.
    from mcp import types
    from mcp.server import Server
    from mcp.server.stdio import stdio_server

    async def list_tools(*_: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=name,
                title=row.title,
                description=_about(row, actions.library.content(row)),
                input_schema=ARGUMENTS,
            )
            for name, row in _teams(actions).items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        context: "ServerRequestContext[Any]", call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            run_id = _start(actions, call.name, call.arguments or {})
            await _follow_to_the_end(actions, run_id, context)
            texts, failed = _outcome(actions.exports.report(run_id)), False
        except StudioError as error:
            texts, failed = [str(error)], True
        return types.CallToolResult(content=[types.TextContent(text=text) for text in texts], is_error=failed)

    server = Server(
        "autoagents", version=version("autoagents-studio"), on_list_tools=list_tools, on_call_tool=call_tool
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _teams(actions: Actions) -> dict[str, ListedDesign]:
    """By tool name. Namesakes all carry their id, so that a name never passes from one team to another."""
    rows = actions.library.designs("team", limit=MOST_TEAMS)[0]
    stems = {row.id: "_".join(re.findall(r"[a-z0-9]+", fold(row.title)))[:48] for row in rows}
    uses = Counter(stems.values())
    return {
        stem if stem and uses[stem] == 1 else f"{stem or 'team'}_{row.id}": row
        for row, stem in zip(rows, stems.values(), strict=True)
    }


def _about(row: ListedDesign, team: Design) -> str:
    agents = one_line(", ".join(agent.label for agent in team.agents), 200)
    steps = one_line("; ".join(step.label for step in team.steps), 300)
    example = f" It was designed for: {one_line(team.task, 300)}" if team.task.strip() else ""
    return f"Gives a task to the team '{row.title}' ({agents}), and returns its result. Its steps: {steps}.{example}"


def _start(actions: Actions, name: str, arguments: Json) -> str:
    if name not in (teams := _teams(actions)):
        raise BadInput(f"There is no saved team '{one_line(name)}'. {suggest(name, teams)}")
    if arguments.keys() != {"task"} or not isinstance(arguments["task"], str):
        raise BadInput("Give one argument, 'task': the text that says what the team should deliver.")
    design = actions.library.team_on(actions.library.content(teams[name]), arguments["task"])
    return actions.runs.start(
        design, RunOptions(spec=RunSpec(person="absent"), caps=actions.configuration.defaults().caps)
    )


async def _follow_to_the_end(actions: Actions, run_id: str, context: "ServerRequestContext[Any]") -> None:
    """A call that is cancelled, or whose client goes away, takes its run with it."""
    reported = None
    try:
        while (view := actions.inspection.view(run_id)).job.is_active:
            done = sum(state.status == "done" for state in view.steps.values())
            if reported is None or done > reported:
                await context.session.report_progress(reported := done, len(view.steps))
            await asyncio.sleep(POLL_SECONDS)
    except asyncio.CancelledError:
        actions.control.cancel(run_id)
        raise


def _outcome(report: Json) -> list[str]:
    """The result, and apart from it whatever the caller should know about it."""
    run = report["id"]
    if report["status"] == "cancelled":
        raise StudioError(f"The run {run} was cancelled before it had a result.")
    if report["status"] != "done":
        how = "failed" if report["status"] == "failed" else "paused before it had a result"
        cause = report["error"] or report["notice"] or "It waits for a person."
        raise StudioError(f"The run {how}. {cause}\nThe work so far is kept. Go on with: autoagents resume {run}")
    notes = [f"Before you rely on this result: {warning}" for warning in report["warnings"]]
    if report["files"]:
        notes.append(f"The team wrote {', '.join(report['files'])}. Get them with: autoagents show {run} --out DIR")
    return [report["result"], *notes]
