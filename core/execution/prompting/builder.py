"""Builds the prompts of one attempt. They all begin with the same brief, whose material shrinks until a prompt fits."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from autoagents_studio.prompts import render

from ...documents.file_types import TABLES, suffix
from ...documents.sections import PART_CHARACTERS
from ...llm.caller import Overflow
from ...llm.measure import PICTURE_TOKENS, conversation_tokens
from ...llm.messages import Message, system, user
from ...llm.purposes import Purpose
from ...text.fitting import MIN_TOKENS, Fitted
from ...text.tokens import BYTES_PER_TOKEN, tokens
from ..assignment import Assignment, AttemptContext
from ..memory import dynamic
from ..memory.dynamic import MemoryPart
from ..memory.short_term import Entry, ShortTermMemory, Trace
from ..workspace import MAX_PICTURES, Workspace
from . import tool_history
from .brief import Brief, recent_entries
from .coverage import Coverage
from .shown_attachments import ShownAttachments, attachments_budget
from .tool_history import ToolTurn

Outcome = TypeVar("Outcome")
Ending = Callable[[], dict[str, object]]
"""Returns the values for the template that ends a prompt. They may depend on what the brief truncated."""

SHRINK_FACTOR = 0.85
LONG_TEXT = 1000
MIN_CACHED_CHARACTERS = 4096
"""Providers cache no prefix of under 1,024 tokens."""


@dataclass(frozen=True)
class Prompt:
    messages: list[Message]
    brief: Brief
    tool_results: list[tuple[Entry, Fitted]]
    pictures: list[str]


class PromptBuilder:
    def __init__(
        self,
        assignment: Assignment,
        context: AttemptContext,
        short_term_memory: ShortTermMemory,
        workspace: Workspace,
        enabled_tools: Collection[str],
        show: Callable[[Trace], None],
        can_compute: bool,
    ) -> None:
        """`can_compute`: whether an agent has run_python, and a call of it would not be refused."""
        self.extra_tools: list[str] = []
        """Reading tools that every agent gets once an attachment or an input has been truncated."""
        computed = assignment.computed_tables()
        self.coverage = Coverage(workspace.attachment_texts, computed)
        self._assignment = assignment
        self._context = context
        self._short_term_memory = short_term_memory
        self._workspace = workspace
        self._enabled_tools = enabled_tools
        agents_tools = {tool for agent in assignment.agents for tool in agent.tools if tool in enabled_tools}
        self._attachments = ShownAttachments(
            assignment.attachments,
            workspace.attachment_texts,
            agents_tools,
            workspace.attachment_texts if can_compute else computed,
        )
        self._show = show
        self._shown = Trace()
        self._prompt_limit: int | None = None
        """The token limit for a prompt, learned after one overflowed."""
        self.set_dynamic_memory(())

    def set_dynamic_memory(self, parts: Sequence[MemoryPart], budget: int | None = None) -> None:
        self.dynamic_memory = parts
        long = (
            text
            for text in (*self._workspace.attachment_texts.values(), *(part.text for part in parts))
            if text[LONG_TEXT:]
        )
        self._characters_per_token = min((len(text) / tokens(text) for text in long), default=BYTES_PER_TOKEN)
        """Measured on the densest text that an agent may have to read in parts."""
        self._memory_budget = budget or self._context.budgets.memory_tokens
        self._memory_shown: tuple[MemoryPart, ...] | None = None
        self._size_limit: int | None = None
        """The token limit for each kind of material, lowered until the prompt fits."""

    @property
    def budget(self) -> int:
        """The token budget for the records of tool calls."""
        return self._capped(self._context.budgets.memory_tokens)

    @property
    def part_characters(self) -> int:
        """The size of a part that a reading tool returns, small enough to fit the prompt untruncated."""
        return min(PART_CHARACTERS, int(self.budget * self._characters_per_token) // 2)

    def describes_table(self) -> bool:
        """Whether an attached table is too long to show."""
        return any(one.left_out and suffix(name) in TABLES for name, one in self._brief(()).documents.items())

    def shown_memory(self) -> Sequence[MemoryPart]:
        """The dynamic memory for a prompt that is built elsewhere. Any cut in it is recorded."""
        brief = replace(self._brief(()), documents={})
        self.coverage.note(Purpose.DRAFT, brief, ())
        return brief.memory_shown

    def trace(self) -> Trace:
        if self._memory_shown is None:
            self._brief(())
        turns = self._short_term_memory
        return Trace(memory=self._memory_shown, entries=tuple(turns.entries), round=turns.round)

    def publish(self) -> None:
        if (trace := self.trace()) != self._shown:
            self._show(trace)
            self._shown = trace

    async def ask(
        self,
        purpose: Purpose,
        call: Callable[[list[Message]], Awaitable[Outcome]],
        ending: Ending = dict,
        entries: Sequence[Entry] | None = None,
        turns: Sequence[ToolTurn] = (),
        sees_pictures: Callable[[], bool] = bool,
    ) -> Outcome:
        """Makes a call with a prompt that fits. `purpose` names the template that ends it.

        `sees_pictures` is evaluated again afterwards, since the call may reveal that the model has no vision.
        """

        def build() -> Prompt:
            return self._prompt(
                purpose,
                ending,
                self._short_term_memory.standing if entries is None else entries,
                turns,
                sees_pictures(),
            )

        if sees_pictures():
            await self._workspace.lay_out()
        prompt = self._build_to_fit(build)
        while True:
            self.publish()
            try:
                outcome = await call(prompt.messages)
            except Overflow as overflow:
                size = conversation_tokens(prompt.messages)
                self._prompt_limit = size - overflow.excess
                if (shorter := conversation_tokens((prompt := self._build_to_fit(build)).messages)) >= size:
                    raise
                self._short_term_memory.add_notice(
                    f"A prompt of about {size:,} tokens did not fit, so its material was cut to {shorter:,}."
                )
            else:
                self.coverage.note(purpose, prompt.brief, prompt.tool_results)
                self.coverage.pictures_seen[purpose] = prompt.pictures if sees_pictures() else []
                return outcome

    def _build_to_fit(self, build: Callable[[], Prompt]) -> Prompt:
        prompt = build()
        while self._prompt_limit is not None and self._size_limit != MIN_TOKENS:
            if conversation_tokens(prompt.messages) <= self._prompt_limit:
                break
            self._size_limit = max(int(self._capped(self._prompt_limit) * SHRINK_FACTOR), MIN_TOKENS)
            prompt = build()
        return prompt

    def _prompt(
        self, purpose: Purpose, ending: Ending, entries: Sequence[Entry], turns: Sequence[ToolTurn], with_pictures: bool
    ) -> Prompt:
        assignment, task = self._assignment, self._assignment.design.task
        brief = self._brief(entries)
        last = render(
            f"execution/{purpose}",
            step=assignment.step,
            item=assignment.item,
            task=task,
            context=self._context,
            **ending(),
        )
        opening = render("execution/task", task=task, context=self._context)
        history, results = tool_history.as_messages(turns, self._capped(2 * self._context.budgets.memory_tokens))
        pictures = self._workspace.pictures(min(MAX_PICTURES, self.budget // PICTURE_TOKENS)) if with_pictures else {}
        attachments, memory, rest = brief.sections(assignment, self._context, list(pictures))
        points = self._cache_points(attachments, memory)
        request = user(f"{attachments}{memory}{rest}{last}", *pictures.values(), cache_points=points)
        return Prompt([system(opening), request, *history], brief, results, list(pictures))

    def _cache_points(self, attachments: str, memory: str) -> list[int]:
        """Writing to a provider's cache costs a quarter more, so only what is likely to be sent again is marked."""
        design, item = self._assignment.design, self._assignment.item
        is_repeated = self._short_term_memory.round > 1 or bool(item and not item.attachments)
        is_shared = not item and (len(design.steps) > 1 or design.settings.step_rounds > 1)
        ends = {len(attachments): is_repeated or is_shared} | (
            {len(attachments + memory): is_repeated} if memory else {}
        )
        return [end for end, is_wanted in ends.items() if is_wanted and end >= MIN_CACHED_CHARACTERS]

    def _brief(self, entries: Sequence[Entry]) -> Brief:
        parts = {
            tool: self.part_characters if tool in self._enabled_tools else None for tool in ("read_file", "read_input")
        }
        is_edited = any(part.kind == "edited" for part in self.dynamic_memory)  # the user's own memory has no budget
        recalled = sum(tokens(part.text) for part in self.dynamic_memory)
        for_documents = attachments_budget(self._context.budgets, self._assignment.design.settings, recalled)
        if item := self._assignment.item:  # parts are split by bytes, and a dense one is still read whole
            for_documents = max(for_documents, tokens(item.text))
        brief = Brief(
            self._attachments.fitted(self._capped(for_documents), parts["read_file"]),
            dynamic.fitted(
                self.dynamic_memory,
                self._size_limit if is_edited else self._capped(self._memory_budget),
                parts["read_input"],
            ),
            # A truncated draft cannot be judged, so the work gets twice the limit of other material.
            *recent_entries(
                entries, len(self._assignment.agents), self.budget, self._size_limit and 2 * self._size_limit
            ),
        )
        needed = {
            "read_file": any(one.left_out for one in brief.documents.values()),
            "read_input": any(one.left_out and part.steps for part, one in brief.memory),
        }
        self.extra_tools += [tool for tool in needed if needed[tool] and parts[tool] and tool not in self.extra_tools]
        self._memory_shown = brief.memory_shown
        return brief

    def _capped(self, budget: int) -> int:
        return budget if self._size_limit is None else min(budget, self._size_limit)
