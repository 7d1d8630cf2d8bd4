"""The MCP server: handles a client's tool calls."""

import asyncio
import json
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.types import CallToolRequestParams, CallToolResult, ListToolsResult, TextContent

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.actions.results.exports import all_warnings
from autoagents_studio.core.errors import StudioError
from autoagents_studio.core.views import Json

from . import mcp_tools as tools
from .detached_runs import start_in_background, start_team

POLL_SECONDS = 0.2

Context = ServerRequestContext[Any]


async def serve(actions: Actions) -> None:
    server = server_for(actions)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def server_for(actions: Actions) -> Server[Any]:
    async def list_tools(*_: object) -> ListToolsResult:
        return ListToolsResult(tools=tools.listed(actions))

    async def call_tool(context: Context, call: CallToolRequestParams) -> CallToolResult:
        arguments = call.arguments or {}
        try:
            match call.name:
                case tools.START_RUN:
                    return await _start_run(actions, tools.StartRun.read(arguments))
                case tools.GET_RUN:
                    return await _get_run(actions, tools.GetRun.read(arguments), context)
                case tools.CANCEL_RUN:
                    return _cancel_run(actions, tools.CancelRun.read(arguments))
            team = tools.team_named(actions, call.name)
            return await _call_team(actions, team.id, arguments, context)
        except StudioError as error:
            return CallToolResult(content=[TextContent(text=str(error))], is_error=True)

    return Server("autoagents", version=version("autoagents-studio"), on_list_tools=list_tools, on_call_tool=call_tool)


async def _call_team(actions: Actions, team_id: str, arguments: Json, context: Context) -> CallToolResult:
    """Runs a team to the end. Cancelling the call, or disconnecting, cancels the run."""
    run_id = start_team(actions, team_id, arguments)
    try:
        await _wait_with_progress(actions, run_id, context)
    except asyncio.CancelledError:
        actions.control.cancel(run_id)
        raise
    report = actions.exports.report(run_id)
    is_done = report["status"] == "done"
    texts = [report["result"], *_notes(report)] if is_done else _notes(report)
    return CallToolResult(content=[TextContent(text=text) for text in texts], is_error=not is_done)


async def _start_run(actions: Actions, call: tools.StartRun) -> CallToolResult:
    team, download = tools.team_named(actions, call.team), tools.download_notice(actions)
    run_id = await asyncio.to_thread(start_in_background, team.id, call.parameters | {"task": call.task})
    return _state_result(actions, run_id, download)


async def _get_run(actions: Actions, call: tools.GetRun, context: Context) -> CallToolResult:
    with suppress(TimeoutError):
        await asyncio.wait_for(_wait_with_progress(actions, actions.runs.find(call.id).id, context), call.wait_seconds)
    return _state_result(actions, call.id, actions.runs.find(call.id).activity)


def _cancel_run(actions: Actions, call: tools.CancelRun) -> CallToolResult:
    actions.control.cancel(actions.runs.find(call.id).id)
    return _state_result(actions, call.id).model_copy(update={"is_error": False})


async def _wait_with_progress(actions: Actions, run_id: str, context: Context) -> None:
    reported = -1
    while (view := actions.inspection.view(run_id)).job.is_active:
        done = sum(state.status in ("done", "skipped") for state in view.steps.values())
        if done > reported:
            await context.session.report_progress(done, len(view.steps), tools.download_notice(actions) or None)
            reported = done
        await asyncio.sleep(POLL_SECONDS)


def _state_result(actions: Actions, run_id: str, note: str = "") -> CallToolResult:
    """The run's state as both structured content and text, since some clients read only one of them."""
    report = actions.exports.report(run_id)
    state = {key: report[key] for key in ("id", "status", "result", "verified")} | {
        "steps": len(report["steps"]),
        "steps_done": sum(step["status"] in ("done", "skipped") for step in report["steps"]),
        "notes": list(filter(None, [note, *_notes(report)])),
    }
    return CallToolResult(
        content=[TextContent(text=json.dumps(state, ensure_ascii=False))],
        structured_content=state,
        is_error=report["status"] in ("failed", "paused", "cancelled"),
    )


def _notes(report: Json) -> list[str]:
    """Notes for the caller about the result, or about why there is none."""
    run = report["id"]
    match report["status"]:
        case "queued" | "running":
            return [f"The run is at work. Call {tools.GET_RUN} with its id for the result."]
        case "cancelled":
            return [f"The run {run} was cancelled before it had a result."]
        case "failed" | "paused":
            how = "failed" if report["status"] == "failed" else "paused before it had a result"
            cause = report["error"] or report["notice"] or "It waits for a person."
            return [f"The run {how}. {cause}\nThe work so far is kept. Go on with: autoagents resume {run}"]
    notes = [f"Before you rely on this result: {warning}" for warning in all_warnings(report)]
    if report["data"] is not None:
        notes.append(f"Its fields: {json.dumps(report['data'], ensure_ascii=False)}")
    if report["files"]:
        notes.append(f"The team wrote {', '.join(report['files'])}. Get them with: autoagents show {run} --out DIR")
    return notes
