"""The prompts of one attempt. They all begin with the same brief, whose material shrinks until a prompt fits."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import TypeVar

from autoagents_studio.prompts import render

from ..fitting import LEAST_TOKENS, Fitted
from ..llm.caller import Overflow
from ..llm.measure import PICTURE_TOKENS, conversation_tokens
from ..llm.messages import Message, system, user
from ..llm.purposes import Purpose
from ..tokens import BYTES_PER_TOKEN, tokens
from ..tools.parts import PART_CHARACTERS
from ..tools.tool import Blobs
from . import memory, tool_history
from .assignment import Assignment
from .brief import Brief, recent
from .context import AttemptContext
from .documents import ShownAttachments, attachments_budget
from .reading import Reading
from .records import PERSON, Entry, MemoryPart, Trace
from .tool_history import ToolTurn
from .work import Work

Outcome = TypeVar("Outcome")
Ending = Callable[[], dict[str, object]]
"""Gives the values for the template that ends a prompt. They may depend on what the brief had to cut."""

SHRINK_FACTOR = 0.85
MOST_PICTURES = 8
LONG_TEXT = 1000


@dataclass(frozen=True)
class Prompt:
    messages: list[Message]
    brief: Brief
    tool_results: list[tuple[Entry, Fitted]]
    pictures: list[str]


class Briefing:
    def __init__(
        self,
        assignment: Assignment,
        context: AttemptContext,
        blobs: Blobs,
        tools: Collection[str],
        show: Callable[[Trace], None],
    ) -> None:
        """`tools` names those that are switched on."""
        self.assignment = assignment
        self.context = context
        self.entries: list[Entry] = []
        """The short-term memory."""
        self.round = 1
        self.tools_for_the_rest: list[str] = []
        """The agents get these, whatever their own tools, once an attachment or an input has been cut."""
        held = {tool for agent in assignment.agents for tool in agent.tools if tool in tools}
        self.documents = ShownAttachments(assignment.attachments, blobs, held)
        self.reading = Reading(self.documents.texts)
        self.work = Work(assignment, blobs)
        self._tools = tools
        self._show = show
        self._shown = Trace()
        self._room: int | None = None
        """The tokens that a prompt may take, once one has been too long."""
        self.set_memory(())

    def set_memory(self, parts: Sequence[MemoryPart], budget: int | None = None) -> None:
        self.memory = parts
        long = (text for text in (*self.documents.texts.values(), *(part.text for part in parts)) if text[LONG_TEXT:])
        self._characters_per_token = min((len(text) / tokens(text) for text in long), default=BYTES_PER_TOKEN)
        """Of the densest text that an agent may have to read in parts."""
        self._memory_budget = budget or self.context.budgets.memory_tokens
        self._memory_shown: tuple[MemoryPart, ...] | None = None
        self._ceiling: int | None = None
        """The tokens that any one kind of material may take, so that a prompt keeps to the room."""

    @property
    def budget(self) -> int:
        """For the records of tool calls."""
        return self._capped(self.context.budgets.memory_tokens)

    @property
    def part_characters(self) -> int:
        """So short that a part which an agent reads fits its prompt whole."""
        return min(PART_CHARACTERS, int(self.budget * self._characters_per_token) // 2)

    @property
    def draft(self) -> Entry | None:
        return next((entry for entry in reversed(self.entries) if entry.kind == "draft"), None)

    def remember(self, entry: Entry) -> None:
        self.entries.append(entry.but(round=self.round))

    def notice(self, text: str, speaker: str = "") -> None:
        """Shown to the person in the short-term memory, and never sent to a model."""
        self.remember(Entry(kind="notice", speaker=speaker, text=text))

    def trace(self) -> Trace:
        if self._memory_shown is None:
            self._brief(())
        return Trace(memory=self._memory_shown, entries=tuple(self.entries))

    def publish(self) -> None:
        if (trace := self.trace()) != self._shown:
            self._show(trace)
            self._shown = trace

    @property
    def faults(self) -> list[Entry]:
        """The checks, verdicts and calls that have failed since the latest draft."""
        since = takewhile(lambda entry: entry.kind != "draft", reversed(self.entries))
        return [entry for entry in since if not entry.ok][::-1]

    @property
    def failed_code(self) -> Entry | None:
        """The latest run of an agent's code, if it failed."""
        last = next((entry for entry in reversed(self.entries) if entry.tool == "run_python"), None)
        return None if last is None or last.ok else last

    def given(self) -> list[str]:
        """What the design, the person and the tools have said to this step, as opposed to what models wrote."""
        step, agents = self.assignment.step, self.assignment.agents
        return [
            self.assignment.design.task,
            *([self.assignment.item.name] if self.assignment.item else []),
            *(value for row in (step, *agents) for _, value in row if isinstance(value, str)),
            *(part.text for part in self.memory if part.kind == "edited"),
            *(entry.text for entry in self.entries if entry.speaker == PERSON or (entry.kind == "tool" and entry.ok)),
        ]

    async def ask(
        self,
        purpose: Purpose,
        call: Callable[[list[Message]], Awaitable[Outcome]],
        ending: Ending = dict,
        entries: Sequence[Entry] | None = None,
        turns: Sequence[ToolTurn] = (),
        sees_pictures: Callable[[], bool] = bool,
    ) -> Outcome:
        """Make a call with a prompt that fits. `purpose` names the template that ends it.

        `sees_pictures` is asked again after the call, which may have taught that the model sees none.
        """

        def build() -> Prompt:
            return self._prompt(purpose, ending, self.entries if entries is None else entries, turns, sees_pictures())

        prompt = self._fitting(build)
        while True:
            self.publish()
            try:
                outcome = await call(prompt.messages)
            except Overflow as overflow:
                size = conversation_tokens(prompt.messages)
                self._room = size - overflow.excess
                if (shorter := conversation_tokens((prompt := self._fitting(build)).messages)) >= size:
                    raise
                self.notice(f"A prompt of about {size:,} tokens did not fit, so its material was cut to {shorter:,}.")
            else:
                self.reading.note(purpose, prompt.brief, prompt.tool_results)
                self.reading.pictures_seen[purpose] = prompt.pictures if sees_pictures() else []
                return outcome

    def _fitting(self, build: Callable[[], Prompt]) -> Prompt:
        prompt = build()
        while self._room is not None and self._ceiling != LEAST_TOKENS:
            if conversation_tokens(prompt.messages) <= self._room:
                break
            self._ceiling = max(int(self._capped(self._room) * SHRINK_FACTOR), LEAST_TOKENS)
            prompt = build()
        return prompt

    def _prompt(
        self, purpose: Purpose, ending: Ending, entries: Sequence[Entry], turns: Sequence[ToolTurn], with_pictures: bool
    ) -> Prompt:
        assignment, task = self.assignment, self.assignment.design.task
        brief = self._brief(entries)
        last = render(
            f"execution/{purpose}",
            step=assignment.step,
            item=assignment.item,
            task=task,
            context=self.context,
            **ending(),
        )
        opening = render("execution/task", task=task, context=self.context)
        history, results = tool_history.as_messages(turns, self._capped(2 * self.context.budgets.memory_tokens))
        pictures = self.work.pictures(min(MOST_PICTURES, self.budget // PICTURE_TOKENS)) if with_pictures else {}
        asking = user(f"{brief.text(assignment, self.context, list(pictures))}\n\n{last}", *pictures.values())
        return Prompt([system(opening), asking, *history], brief, results, list(pictures))

    def _brief(self, entries: Sequence[Entry]) -> Brief:
        parts = {tool: self.part_characters if tool in self._tools else None for tool in ("read_file", "read_input")}
        is_edited = any(part.kind == "edited" for part in self.memory)  # the person's own memory has no budget
        recalled = sum(tokens(part.text) for part in self.memory)
        for_documents = attachments_budget(self.context.budgets, self.assignment.design.settings, recalled)
        if item := self.assignment.item:  # parts are split by bytes, and a dense one is still read whole
            for_documents = max(for_documents, tokens(item.text))
        brief = Brief(
            self.documents.fitted(self._capped(for_documents), parts["read_file"]),
            memory.fitted(
                self.memory, self._ceiling if is_edited else self._capped(self._memory_budget), parts["read_input"]
            ),
            # A draft that is cut cannot be judged, so the work itself gets twice the room of other material.
            *recent(entries, len(self.assignment.agents), self.budget, self._ceiling and 2 * self._ceiling),
        )
        is_cut = {
            "read_file": any(one.left_out for one in brief.documents.values()),
            "read_input": any(one.left_out and part.steps for part, one in brief.memory),
        }
        self.tools_for_the_rest += [
            tool for tool in is_cut if is_cut[tool] and parts[tool] and tool not in self.tools_for_the_rest
        ]
        self._memory_shown = brief.memory_shown
        return brief

    def _capped(self, budget: int) -> int:
        return budget if self._ceiling is None else min(budget, self._ceiling)
