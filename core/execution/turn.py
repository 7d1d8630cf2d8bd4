"""One agent's turn: it thinks, uses its tools, and ends with a draft."""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict

from autoagents_studio.prompts import render

from ..design.model import Agent
from ..design.notes import takes_notes
from ..design.revision import Form
from ..llm.caller import Caller, DeadEnd
from ..llm.messages import Json, Reply, Shape, Speaker, user
from ..llm.schema import schema_of
from ..text import clip_all
from .briefing import Briefing
from .duties import Duty, duties
from .records import Entry
from .tool_use import ToolUse, parsed_arguments

NO_TOOL = "answer"


class NextAction(Form):
    action: str


class Arguments(BaseModel):
    model_config = ConfigDict(extra="allow")


class Turn:
    def __init__(self, agent: Agent, caller: Caller, briefing: Briefing, use: ToolUse) -> None:
        self._agent = agent
        self._caller = caller
        self._briefing = briefing
        self._use = use
        self._tools = use.tools_of(agent)
        self._turns = briefing.assignment.design.settings.tool_turns
        self._shape: Shape = "points" if takes_notes(briefing.assignment.step) else "prose"
        self.prompt: list[Json] = []
        """Of the latest text that was asked for without tools."""

    async def draft(self) -> Entry:
        began = self._caller.position
        reply = await self._with_native_tools() if self._tools else None
        if reply and reply.finish == "no_tools":
            await self._with_decided_tools()
            reply = None
        reply = reply or await self._write("draft", "Writes a draft", self._shape)
        if not reply.text.strip():
            advice = "Raise 'output_tokens' if the model thinks at length, or try again."
            raise DeadEnd(f"{self._agent.name} wrote nothing. {advice}", began)
        self._note("thought", reply.thoughts)
        draft = Entry(kind="draft", speaker=self._agent.name, text=reply.text.strip(), ok=reply.finish != "length")
        self._briefing.remember(draft)
        return draft

    async def add(self, points: Sequence[str]) -> Entry:
        """The prompt holds only the points. Shown its draft too, a small model copies or continues it without them."""
        briefing, speaker = self._briefing, self._speaker("Adds what it left out")
        briefing.publish()
        reply = await self._caller.write(
            speaker, [user(render("execution/addition", points=points))], shape="paragraph"
        )
        draft = briefing.latest_draft()
        is_whole = draft.ok and reply.finish != "length"
        briefing.remember(draft := draft.but(text=f"{draft.text}\n\n{reply.text.strip()}", ok=is_whole))
        return draft

    async def criticise(self) -> None:
        self._note("critique", (await self._write("critique", "Criticises its own draft")).text)

    async def _write(self, ask: str, purpose: str, shape: Shape = "prose") -> Reply:
        async def write() -> Reply:
            self.prompt = self._messages(ask)
            return await self._caller.write(self._speaker(purpose), self.prompt, shape=shape)

        return await self._briefing.fitting(write)

    async def _with_native_tools(self) -> Reply | None:
        """The reply that calls no tool, or None if the agent has to be made to stop."""
        before, exchanges = list(self._briefing.entries), list[Json]()
        offered = [
            {"type": "function", "function": {"name": name, "description": t.description, "parameters": t.parameters}}
            for name, t in self._tools.items()
        ]

        async def ask() -> Reply:
            results = iter(
                clip_all([m["content"] for m in exchanges if m["role"] == "tool"], self._briefing.budget * 2)
            )
            fitted = [m | {"content": next(results)} if m["role"] == "tool" else m for m in exchanges]
            messages = [*self._messages("draft", entries=before, native=True), *fitted]
            return await self._caller.write(self._speaker("Writes a draft"), messages, offered)

        for _ in range(self._turns):
            reply = await self._briefing.fitting(ask)
            if not reply.tool_calls:
                return reply
            self._note("thought", f"{reply.thoughts}\n\n{reply.text}")
            exchanges.append({"role": "assistant", "content": reply.text or None, "tool_calls": reply.tool_calls})
            for call in reply.tool_calls:
                function = call["function"]
                used = await self._use.call(self._agent, function["name"], parsed_arguments(function["arguments"]))
                exchanges.append({"role": "tool", "tool_call_id": call["id"], "content": used.text})
            if self._use.looping:
                break
        return None

    async def _with_decided_tools(self) -> None:
        """For a model without tool calls. The tool and its arguments are two decisions, each with a plain schema."""
        due = self._duties()[: self._turns]
        for name, settled in due:
            await self._use_tool(name, settled)
        for _ in range(self._turns - len(due)):
            choices = schema_of(NextAction, {"action": {"enum": [NO_TOOL, *self._worth_offering()]}})
            name = (await self._decide("next_action", "Chooses its next action", NextAction, choices))["action"]
            if name == NO_TOOL:
                return
            await self._use_tool(name, {})
            if self._use.looping:
                return

    def _worth_offering(self) -> list[str]:
        """A small model would repeat a call that worked, and write over its own file, unless it has had news since."""
        worked: set[str] = set()
        for entry in self._briefing.entries if self._briefing.small else ():
            is_news = entry.kind != "tool" or entry.tool == "run_python"
            worked = (set() if is_news else worked) | ({entry.tool} if entry.ok else set())
        return [name for name in self._tools if name not in worked]

    def _duties(self) -> list[Duty]:
        briefing = self._briefing
        if not briefing.small or any(entry.kind == "tool" for entry in briefing.entries):
            return []
        existing = [*self._use.files, *briefing.documents()]
        return duties(briefing.assignment.step, self._tools, existing, briefing.cuts_documents())

    async def _use_tool(self, name: str, settled: Json) -> None:
        arguments: Json = {}
        if (tool := self._tools.get(name)) and (fields := tool.parameters.get("properties")):
            required = {field: fields[field] for field in tool.parameters.get("required") or fields}
            required |= {field: {"type": "string", "enum": [value]} for field, value in settled.items()}
            schema: Json = {"title": "Arguments", "type": "object", "properties": required, "required": list(required)}
            schema["additionalProperties"] = False
            arguments = await self._decide("arguments", f"Prepares {name}", Arguments, schema, tool=tool)
        await self._use.call(self._agent, name, arguments)

    async def _decide(self, ask: str, purpose: str, form: type[BaseModel], schema: Json, **values: object) -> Json:
        return await self._briefing.fitting(
            lambda: self._caller.decide(
                self._speaker(purpose),
                self._messages(ask, None, **values),
                form,
                schema,
                lambda filled: filled.model_dump(),
            )
        )

    def _messages(self, ask: str, entries: list[Entry] | None = None, **values: object) -> list[Json]:
        earlier = self._briefing.entries if entries is None else entries
        return self._briefing.messages(
            ask,
            entries,
            agent=self._agent,
            partners=[agent.name for agent in self._briefing.assignment.agents if agent != self._agent],
            tools=self._tools,
            revising=any(entry.kind == "draft" for entry in earlier),
            informed=bool(self._briefing.memory),
            points=self._briefing.points(),
            cites=bool(self._briefing.documents()),
            **{"native": False} | values,
        )

    def _speaker(self, purpose: str) -> Speaker:
        return Speaker("agent", self._agent.name, purpose, self._agent.model)

    def _note(self, kind: str, text: str) -> None:
        if text.strip():
            self._briefing.remember(
                Entry.model_validate({"kind": kind, "speaker": self._agent.name, "text": text.strip()})
            )
