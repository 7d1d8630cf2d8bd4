"""One agent's turn: it thinks, uses its tools, and ends with a draft or with a comment on another's."""

import re
from collections.abc import Awaitable
from functools import partial
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from ..design.model import Agent
from ..design.revision import Form
from ..design.rules import WRITING_TOOLS
from ..llm.caller import Caller, UnusableReplies
from ..llm.messages import Json, Message, Reply, Speaker, ToolDefinition
from ..llm.purposes import Purpose
from ..llm.schema import schema_of
from ..matching import says
from ..tokens import BYTES_PER_TOKEN
from ..tools.arguments import arguments_schema
from ..tools.sections import MARKED, TABLES, suffix
from ..tools.tool import Tool
from .briefing import Briefing
from .checking import words_to_add
from .comments import as_comment
from .records import Entry
from .tool_history import ToolTurn, parsed_arguments
from .tool_use import ToolUse

# Prompts set texts off between tags, and a small model sometimes wraps its own reply in one.
WRAPPED = re.compile(r"\A<(draft|output|material)>\s*(\S.*?)\s*</\1>\Z", re.S)
NOTES = re.compile(r"(?P<notes>(?:[\s*#]*Notes:.*?\n[ *#]*Output:(?:\*\*)?)++)\s*(?P<output>\S.*)", re.S)
NO_TOOL = "answer"
READING_TOOLS = ("read_file", "list_files", "search_attachments")
TOOLS_WITH_PARTS = ("read_file", "read_input", "fetch_page")


class NextAction(Form):
    thought: str = Field("", description="what the step still lacks, in one sentence")
    action: str


class Arguments(BaseModel):
    model_config = ConfigDict(extra="allow")


class Turn:
    def __init__(self, agent: Agent, caller: Caller, briefing: Briefing, use: ToolUse) -> None:
        self.is_out_of_tool_turns = False
        self._agent = agent
        self._caller = caller
        self._briefing = briefing
        self._use = use
        self._partners = [other.name for other in briefing.assignment.agents if other != agent]
        self._has_the_first_turn = agent == briefing.assignment.agents[0]
        self._turns = briefing.assignment.design.settings.tool_turns

    async def take(self) -> Entry:
        began, self.is_out_of_tool_turns = self._caller.position, False
        reply = await self._with_native_tools()
        if reply and reply.finish == "no_tools":
            await self._with_decided_tools()
            reply = None
        reply = reply or await self._write(Purpose.DRAFT)
        if not reply.text.strip():
            advice = "Raise 'output_tokens' if the model thinks at length, or try again."
            raise UnusableReplies(f"{self._agent.name} wrote nothing. {advice}", began)
        self._note("thought", reply.message.thoughts)
        text = WRAPPED.sub(r"\2", reply.text.strip())
        if self._takes_notes and (noted := NOTES.fullmatch(text)):
            self._note("thought", noted["notes"])
            text = noted["output"]
        said = Entry(kind="draft", speaker=self._agent.name, text=text, ok=reply.finish != "length")
        if self._partners and (draft := self._briefing.draft):
            said = as_comment(said, draft) or said
        self._briefing.remember(said)
        return said

    async def criticise(self) -> None:
        self._note("critique", (await self._write(Purpose.CRITIQUE)).text)

    @property
    def _tools(self) -> dict[str, Tool]:
        """They can grow during a turn: a prompt that has to be cut brings the tool that reads the rest."""
        return self._use.tools_of(self._agent)

    @property
    def _takes_notes(self) -> bool:
        """A model that does not think first copies whatever in a document looks like an answer."""
        item = self._briefing.assignment.item
        return bool(item and item.attachment) and self._caller.profile(self._speaker(Purpose.DRAFT)).thinks is False

    async def _write(self, purpose: Purpose) -> Reply:
        write = partial(self._caller.write, self._speaker(purpose))
        return await self._briefing.ask(purpose, write, self._ending, sees_pictures=self._sees_pictures)

    def _sees_pictures(self) -> bool:
        return bool(self._caller.profile(self._speaker(Purpose.DRAFT)).sees_pictures)

    async def _with_native_tools(self) -> Reply | None:
        """The reply that calls no tool, or None if the agent has to be made to stop."""
        before, turns = list(self._briefing.entries), list[ToolTurn]()

        def write(messages: list[Message]) -> Awaitable[Reply]:
            offered = [
                ToolDefinition(name=name, description=tool.description, parameters=tool.parameters)
                for name, tool in self._tools.items()
            ]
            return self._caller.write(self._speaker(Purpose.DRAFT), messages, offered)

        while len(turns) < self._turns:
            reply = await self._briefing.ask(
                Purpose.DRAFT, write, lambda: self._ending(native=bool(self._tools)), before, turns, self._sees_pictures
            )
            if not (self._tools and (calls := reply.message.tool_calls)):
                return reply
            self._note("thought", f"{reply.message.thoughts}\n\n{reply.text}")
            used = [await self._use.call(self._agent, call.name, parsed_arguments(call.arguments)) for call in calls]
            turns.append(ToolTurn(reply.message, used))
            if self._use.looping:
                return None
        self.is_out_of_tool_turns = True
        return None

    async def _with_decided_tools(self) -> None:
        """For a model without tool calls. The tool and its arguments are two decisions, each with a plain schema."""
        for turn in range(self._turns):
            if not (useful := self._useful_tools()):
                return
            unsaved, has_to_mend = self._unsaved_files(), not turn and self._has_to_mend()
            may_answer = not (has_to_mend or (unsaved and not turn))
            choices = schema_of(NextAction, {"action": {"enum": [*useful, *[NO_TOOL] * may_answer]}})
            told = {"tools": useful, "may_answer": may_answer, "has_to_mend": has_to_mend, "unsaved": unsaved}
            chosen = await self._decide(Purpose.NEXT_ACTION, NextAction, choices, **told)
            self._note("thought", chosen["thought"])
            if chosen["action"] == NO_TOOL:
                return
            await self._use.call(
                self._agent, chosen["action"], await self._arguments(chosen["action"], chosen["thought"])
            )
            if self._use.looping:
                return
        self.is_out_of_tool_turns = True

    def _unsaved_files(self) -> list[str]:
        """Those that the step's checks ask for. Left to itself, a small model spends a round on finding that out."""
        named = self._briefing.assignment.step.checks.files_among(self._briefing.work.files)
        can_save = any(tool in self._tools for tool in WRITING_TOOLS)
        return [name for name, path in named.items() if can_save and not path]

    def _has_to_mend(self) -> bool:
        """Free to answer, a small model answers a failed test with the same file, round after round."""
        checks, failed = self._briefing.assignment.step.checks, {entry.kind for entry in self._briefing.faults}
        has_to_write = "check" in failed and bool(checks.files or checks.tests)
        has_to_run = "verdict" in failed and self._briefing.failed_code is not None
        return (has_to_write or has_to_run) and any(tool in self._tools for tool in WRITING_TOOLS)

    def _useful_tools(self) -> dict[str, Tool]:
        work, tools = self._briefing.work, self._tools
        # Offered a tool for reading, a model reads again what its prompt already holds, at two calls a file.
        useless = set() if work.files or self._briefing.reading.has_cut_an_attachment else set(READING_TOOLS)
        # Rows that it finds in a table answer nothing, and fill its context.
        attached = self._briefing.documents.texts
        can_compute = "run_python" in tools and not tools["run_python"].asks
        if can_compute and not work.files and all(suffix(name) in TABLES for name in attached):
            useless.update(READING_TOOLS)
        # A small model seldom copies the text to replace exactly, so it writes anew what half a reply can hold.
        reply_bytes = self._briefing.context.budgets.output_tokens * BYTES_PER_TOKEN
        if {"write_file", "edit_file"} <= tools.keys() and work.most_bytes() <= reply_bytes // 2:
            useless.add("edit_file")
        return {name: tool for name, tool in tools.items() if name not in useless}

    async def _arguments(self, name: str, thought: str) -> Json:
        if not (tool := self._tools.get(name)):
            return {}
        parameters = tool.parameters
        if name in TOOLS_WITH_PARTS:  # only required arguments are asked for, so it could never read past the first
            parameters = parameters | {"required": list(parameters["properties"])}
        schema = arguments_schema(parameters)
        values = {"tool": tool, "thought": thought, "has_failed": name == "run_python" and self._briefing.failed_code}
        return await self._decide(Purpose.ARGUMENTS, Arguments, schema, **values) if schema else {}

    async def _decide(self, purpose: Purpose, form: type[BaseModel], schema: Json, **values: object) -> Json:
        decide = partial(
            self._caller.decide, self._speaker(purpose), form=form, schema=schema, use=BaseModel.model_dump
        )
        return await self._briefing.ask(
            purpose, decide, lambda: self._ending(**values), sees_pictures=self._sees_pictures
        )

    def _ending(self, **values: object) -> dict[str, object]:
        attachments, draft = list(self._briefing.documents.texts), self._briefing.draft
        checks = self._briefing.assignment.step.checks
        return {
            "agent": self._agent,
            "partners": self._partners,
            "revising": draft is not None,
            "reviewing": draft is not None and draft.speaker in self._partners and not self._has_the_first_turn,
            "has_files": bool(self._briefing.work.own_files and self._tools),
            "informed": bool(self._briefing.memory),
            "attachments": attachments,
            "has_pages": any(suffix(name) in MARKED for name in attachments),
            "failed_checks": [entry.text for entry in self._briefing.faults if entry.kind == "check"],
            "words_to_add": words_to_add(checks, draft.text) if draft and checks else 0,
            "forbidden": sorted(says(draft.text, checks.excludes)) if draft and checks.excludes else [],
            "takes_notes": self._takes_notes,
            "native": False,
            "out_of_tool_turns": self.is_out_of_tool_turns,
        } | values

    def _speaker(self, purpose: Purpose) -> Speaker:
        return Speaker("agent", self._agent.name, purpose, self._agent)

    def _note(self, kind: Literal["thought", "critique"], text: str) -> None:
        if text.strip():
            self._briefing.remember(Entry(kind=kind, speaker=self._agent.name, text=text.strip()))
