"""The two ways in which an agent uses tools: its model's native tool calls, or JSON decisions."""

from collections.abc import Awaitable, Callable

from pydantic import BaseModel, ConfigDict, Field

from ..design.revision import ReplyModel
from ..design.rules import READING_TOOLS, WRITING_TOOLS
from ..documents.file_types import BINARY, suffix
from ..llm.messages import Json, Message, Reply, ToolDefinition
from ..llm.purposes import Purpose
from ..llm.schema import schema_of
from ..text.tokens import BYTES_PER_TOKEN
from ..tools.arguments import arguments_schema
from ..tools.tool import Tool
from .active_agent import ActiveAgent
from .code_writing import (
    compute_until_two_agree,
    has_table_to_compute,
    tested_module,
    write_code,
    write_until_tests_pass,
)
from .prompting.tool_history import ToolTurn, parsed_arguments

ToolStrategy = Callable[[ActiveAgent], Awaitable[Reply | None]]
"""Lets an agent call tools. Returns its final reply, or None if it has yet to be asked for one.

A reply that finishes with `no_tools` means that the model does not support the strategy.
"""

NO_TOOL = "answer"
TOOLS_WITH_PARTS = ("read_file", "read_input", "fetch_page")


class NextAction(ReplyModel):
    thought: str = Field("", description="what the step still lacks, in one sentence")
    action: str
    path: str = Field("", description="for write_file, the name of the file; otherwise empty")


class Arguments(BaseModel):
    model_config = ConfigDict(extra="allow")


async def use_tools(active: ActiveAgent) -> Reply | None:
    """Runs the first strategy that the agent's model supports."""
    strategies: tuple[ToolStrategy, ...] = (_native_tool_use, _decided_tool_use)
    for strategy in strategies:
        if (reply := await strategy(active)) is None or reply.finish != "no_tools":
            return reply
    return None


async def _native_tool_use(active: ActiveAgent) -> Reply | None:
    step = active.step
    before, turns = step.short_term_memory.standing, list[ToolTurn]()

    def write(messages: list[Message]) -> Awaitable[Reply]:
        offered = [
            ToolDefinition(name=name, description=tool.description, parameters=tool.parameters)
            for name, tool in active.tools.items()
        ]
        return step.caller.write(active.speaker(Purpose.DRAFT), messages, offered)

    def ending() -> dict[str, object]:
        return active.template_values(native=bool(active.tools))

    while len(turns) < step.settings.tool_turns:
        reply = await step.prompts.ask(Purpose.DRAFT, write, ending, before, turns, active.sees_pictures)
        if not (active.tools and (calls := reply.message.tool_calls)):
            return reply
        active.note("thought", f"{reply.message.thoughts}\n\n{reply.text}")
        used = [await step.tools.call(active.agent, call.name, parsed_arguments(call.arguments)) for call in calls]
        turns.append(ToolTurn(reply.message, used))
        if step.tools.looping:
            return None
    active.is_out_of_tool_turns = True
    return None


async def _decided_tool_use(active: ActiveAgent) -> None:
    """For a model without tool calls. Where code cannot tell what comes next, it chooses a tool in JSON."""
    step = active.step
    if module := tested_module(active):
        await write_until_tests_pass(active, module)
        return
    if has_table_to_compute(active) and step.prompts.describes_table():
        await compute_until_two_agree(active)
        return
    for turn in range(step.settings.tool_turns):
        if not (useful := _useful_tools(active)):
            return
        unsaved, has_to_fix = _unsaved_files(active), not turn and _has_to_fix(active)
        may_answer = not (has_to_fix or (unsaved and not turn))
        narrowed = {
            "action": {"enum": [*useful, *[NO_TOOL] * may_answer]},
            "path": {} if "write_file" in useful else None,
        }
        choices = schema_of(NextAction, narrowed)
        values = {"tools": useful, "may_answer": may_answer, "has_to_fix": has_to_fix, "unsaved": unsaved}
        chosen = {"thought": "", "action": "write_file", "path": ""}
        if may_answer or not (unsaved and "write_file" in useful and suffix(unsaved[0]) not in BINARY):
            chosen = await active.decide(Purpose.NEXT_ACTION, NextAction, choices, **values)
        active.note("thought", chosen["thought"])
        if chosen["action"] == NO_TOOL:
            return
        if chosen["action"] == "run_python" and has_table_to_compute(active):
            await compute_until_two_agree(active)
            return
        arguments = await _arguments(
            active, chosen["action"], chosen["thought"], chosen["path"] or next(iter(unsaved), "")
        )
        if arguments is None:
            return
        await step.tools.call(active.agent, chosen["action"], arguments)
        if step.tools.looping:
            return
    active.is_out_of_tool_turns = True


def _unsaved_files(active: ActiveAgent) -> list[str]:
    """Returns the required files not yet saved. Unless told, a small model wastes a round finding that out."""
    named = active.step.assignment.step.checks.files_among(active.step.workspace.files)
    can_save = any(tool in active.tools for tool in WRITING_TOOLS)
    return [name for name, path in named.items() if can_save and not path]


def _has_to_fix(active: ActiveAgent) -> bool:
    """Whether the agent must use a tool first. Otherwise a small model answers a failed test with the same file."""
    checks, memory = active.step.assignment.step.checks, active.step.short_term_memory
    failed = {entry.kind for entry in memory.failures}
    has_to_write = "check" in failed and bool(checks.files or checks.tests)
    has_to_run = "verdict" in failed and memory.failed_code is not None
    return (has_to_write or has_to_run) and any(tool in active.tools for tool in WRITING_TOOLS)


def _useful_tools(active: ActiveAgent) -> dict[str, Tool]:
    step, workspace, tools = active.step, active.step.workspace, active.tools
    # Given a reading tool, a model rereads what its prompt already contains, at two calls per file.
    useless = set() if workspace.files or step.prompts.coverage.has_truncated_attachment else set(READING_TOOLS)
    # When code can compute on the tables, reading their rows only fills the context.
    can_compute = "run_python" in tools and not tools["run_python"].asks
    if can_compute and not workspace.files and workspace.tables.keys() == workspace.attachment_texts.keys():
        useless.update(READING_TOOLS)
    # A small model seldom copies the text to replace exactly, so it rewrites files that fit in half a reply.
    reply_bytes = step.context.budgets.output_tokens * BYTES_PER_TOKEN
    if {"write_file", "edit_file"} <= tools.keys() and workspace.largest_file_bytes() <= reply_bytes // 2:
        useless.add("edit_file")
    return {name: tool for name, tool in tools.items() if name not in useless}


async def _arguments(active: ActiveAgent, name: str, thought: str, path: str) -> Json | None:
    """None if code or a file was cut off."""
    if not (tool := active.tools.get(name)):
        return {}
    if name == "run_python":
        code = await write_code(active, thought=thought)
        return None if code is None else {"code": code}
    if name == "write_file":  # without a path, the tool's own error asks for one
        content = await write_code(active, path, thought) if path else ""
        return None if content is None else {"path": path, "content": content}
    parameters = tool.parameters
    if name in TOOLS_WITH_PARTS:  # only required arguments are asked for, so it could never read past the first
        parameters = parameters | {"required": list(parameters["properties"])}
    if not (schema := arguments_schema(parameters)):
        return {}
    return await active.decide(Purpose.ARGUMENTS, Arguments, schema, tool=tool, thought=thought)
