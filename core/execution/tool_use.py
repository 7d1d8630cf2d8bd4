"""Runs the tool calls of one attempt: access, user approval, journalling, and their changes to the workspace."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from ..design.model import Agent, Attachment
from ..llm.caller import Caller
from ..llm.halts import Answer, Question
from ..llm.journal import ToolRequest
from ..llm.messages import Json
from ..text.fitting import fit
from ..text.strings import is_valid_unicode, one_line, suggest
from ..tools.input_forms import filled_in
from ..tools.sandbox.pytest_check import RUN_TESTS, run_tests
from ..tools.tool import InputRequest, Outcome, Tool, ToolContext
from ..tools.toolbox import Toolbox
from ..tracing import traced
from ..values import fingerprint
from .assignment import Assignment
from .carry_over import ASK_USER, PastToolCall, ToolRecord, answered, refused
from .memory.short_term import CHECKS, Entry, ShortTermMemory
from .prompting.builder import PromptBuilder
from .verification import claims
from .workspace import Workspace

Person = Literal["present", "reachable", "absent"]
"""Whether the user is watching the run, can be waited for, or (as in an evaluation) will never answer."""

MAX_REPEATS = 2


@dataclass(frozen=True)
class ToolAccess:
    """The tools of a run, and the user who approves their calls."""

    toolbox: Toolbox
    enabled: Collection[str]
    person: Person
    ask: Callable[[Question], Answer]

    def can_use(self, name: str) -> bool:
        """Whether the tool is switched on, and needs no approval or can get one."""
        tool = self.toolbox.tool(name)
        return tool is not None and not (tool.asks and _is_unattended(tool, self.person))


def _is_unattended(tool: Tool, person: Person) -> bool:
    return person == "absent" or bool(tool.refusal and person != "present")


class ToolExecutor:
    def __init__(
        self,
        access: ToolAccess,
        assignment: Assignment,
        caller: Caller,
        short_term_memory: ShortTermMemory,
        workspace: Workspace,
        prompts: PromptBuilder,
        carried_over: Sequence[PastToolCall],
    ) -> None:
        self._toolbox, self._person, self._ask = access.toolbox, access.person, access.ask
        self._assignment = assignment
        self._caller = caller
        self._short_term_memory = short_term_memory
        self._workspace = workspace
        self._prompts = prompts
        self._repeats: Counter[str] = Counter()
        steering = self._assignment.steering
        self.sources: list[str] = list(steering.sources) if steering else []
        self.ran_code = bool(steering and steering.ran_code)
        self.last_tests: Entry | None = None
        """The latest call that ran tests. It is `ok` if they passed."""
        self._last_tested = "", Outcome(text="")
        self.looping = False
        """Whether the latest call exceeded the limit on identical calls."""
        self._carried_over = carried_over
        for call in carried_over:
            if call.record:
                self._apply_record(call.speaker, call.tool, call.arguments, call.record)

    def tools_of(self, agent: Agent) -> dict[str, Tool]:
        names = *agent.tools, *self._prompts.extra_tools
        return {name: tool for name in names if (tool := self._toolbox.tool(name))}

    async def call(self, agent: Agent, name: str, arguments: Json | None) -> Entry:
        """`arguments` is None if the model's were not a JSON object."""
        tools, arguments = self.tools_of(agent), arguments if is_valid_unicode(arguments) else None
        self._repeats[call_key := fingerprint(name, arguments, sorted(self._workspace.files.items()))] += 1
        self.looping = self._repeats[call_key] > MAX_REPEATS
        if self.looping:
            record = _not_run("You have made this very call before. Use its result, and answer now.")
        elif name not in tools:
            record = _not_run(f"You have no tool '{name}'. {suggest(name, tools)}")
        elif arguments is None:
            record = _not_run("The arguments were not a JSON object. Call the tool again.")
        else:
            answers: dict[str, Json | None] = {}
            record = await self._run_journalled(agent.name, tools[name], arguments)
            while request := record.outcome.request:
                answers[request.id] = filled_in(request, partial(self._ask_for, request))
                record = await self._run_journalled(agent.name, tools[name], arguments, answers=answers)
        return self._apply_record(agent.name, name, arguments or {}, record)

    async def run_tests(self, files: Sequence[str], attachments: Sequence[Attachment] = ()) -> Outcome:
        """Runs a check's tests, journalled and approved like `run_python`. `attachments`: for another step's check."""
        if not (python := self._toolbox.tool("run_python")):
            return Outcome(text="not run, because run_python is switched off in Settings.", ok=False)
        arguments: Json = {"files": list(files)}
        tested = fingerprint(arguments, sorted(self._workspace.files.items()), attachments)
        if tested == self._last_tested[0]:
            return self._last_tested[1]
        record = await self._run_journalled(CHECKS, run_tests(python), arguments, attachments)
        if not record.ran:
            return Outcome(text=f"not run. {one_line(record.outcome.text, 300)}", ok=False)
        self._apply_record(CHECKS, RUN_TESTS, arguments, record)
        self._last_tested = tested, record.outcome
        return record.outcome

    def _apply_record(self, speaker: str, tool: str, arguments: Json, record: ToolRecord) -> Entry:
        outcome = record.outcome
        self._workspace.written |= outcome.changes
        self.sources += outcome.sources
        self.ran_code |= record.ran and tool in ("run_python", RUN_TESTS)
        (shown,) = fit([outcome.text], self._prompts.budget * 3 // 4, keep_end=True)
        self._prompts.coverage.note_cut("tool_result", tool, replace(shown, left_out=shown.left_out + outcome.left_out))
        self._prompts.coverage.consulted.update(outcome.consulted)
        entry = Entry(
            kind="tool",
            speaker=speaker,
            text=shown.text,
            ok=outcome.ok,
            tool=tool,
            arguments=arguments,
            passage=None if shown.left_out else outcome.passage,
        )
        self._short_term_memory.add(entry)
        if tool == RUN_TESTS:
            self.last_tests = entry
        elif tool == "run_python" and (failed := claims.tests_failed(outcome.text)) is not None:
            self.last_tests = entry.but(ok=not failed)
        return entry

    async def _run_journalled(
        self,
        speaker: str,
        tool: Tool,
        arguments: Json,
        attachments: Sequence[Attachment] = (),
        answers: Mapping[str, Json | None] | None = None,
    ) -> ToolRecord:
        """A call that only brings the user's `answers` has had its approval."""
        number, journal = self._caller.position, self._caller.journal
        settled = None
        if journal.saved(number) is None:
            self._prompts.publish()
            earlier = [c.record for c in self._carried_over if (c.tool, c.arguments) == (tool.name, arguments)]
            # Never repeat an external side effect that an earlier attempt has had.
            done = [record.outcome for record in earlier if record and record.ran and tool.has_side_effects]
            cut_off = journal.interrupted(number) + earlier.count(None)
            tool = replace(tool, asks=False) if answers else tool
            settled = done[-1] if done else self._ask_user(speaker, tool, arguments, number, cut_off)

        async def perform() -> Json:
            with traced(
                "execute_tool", tool.name, {"gen_ai.tool.name": tool.name, "gen_ai.agent.name": speaker}
            ) as span:
                span.note_content("gen_ai.tool.call.arguments", lambda: arguments)
                context = self._tool_context(attachments or self._assignment.attachments, answers or {})
                outcome = settled or await tool.run(arguments, context)
                span.note_content("gen_ai.tool.call.result", lambda: outcome.text)
                if not outcome.ok:
                    span.fail("tool_error")
            return ToolRecord(outcome=outcome, ran=not (settled or outcome.request)).model_dump()

        saved = await self._caller.use_tool(speaker, ToolRequest(tool.name, arguments), perform)
        return ToolRecord.model_validate(saved)

    def _tool_context(self, attachments: Sequence[Attachment], answers: Mapping[str, Json | None]) -> ToolContext:
        inputs = [(step, result.output) for step, result in self._assignment.ancestors]
        return ToolContext(
            self._workspace.files,
            attachments,
            self._workspace.blobs,
            inputs,
            self._prompts.part_characters,
            None if self._person == "absent" else answers,
        )

    def _ask_for(self, request: InputRequest, name: str, text: str) -> str:
        id_, step = self._assignment.hashes.hashed_with(self._caller.position, request.id, name), self._assignment.step
        return self._ask(Question(id=id_, kind="ask", text=text, step=step.id, detail={"agent": request.asker})).text

    def _ask_user(self, speaker: str, tool: Tool, arguments: Json, number: int, cut_off: int) -> Outcome | None:
        """Returns the user's answer or refusal, or None to run the tool. `cut_off` counts interrupted tries."""
        step, call = self._assignment.step.id, self._assignment.hashes.hashed_with(number, tool.name, arguments)
        if tool.name == ASK_USER and self._person != "absent" and (text := str(arguments.get("question", ""))):
            return answered(self._ask(Question(id=call, kind="ask", text=text, step=step, detail={"agent": speaker})))
        again = cut_off > 0 and tool.has_side_effects
        if not (tool.asks or again):
            return None
        if _is_unattended(tool, self._person):
            return Outcome(text=tool.refusal or "This call needs a person's approval, and nobody is there.", ok=False)
        text = "May this step's check run its tests?" if tool.name == RUN_TESTS else f"May {speaker} use {tool.name}?"
        if again:
            text = f"A call of {tool.name} was interrupted, and may have had its effect. May {speaker} repeat it?"
        detail = {"tool": tool.name, "arguments": arguments}
        answer = self._ask(Question(id=f"{call} {cut_off}", kind="approve", text=text, step=step, detail=detail))
        return None if answer.approved else refused(answer)


def _not_run(reason: str) -> ToolRecord:
    return ToolRecord(outcome=Outcome(text=reason, ok=False), ran=False)
