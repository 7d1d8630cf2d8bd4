"""The prompts of one attempt. They all begin with the same brief, and they shrink together when one does not fit."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from autoagents_studio.prompts import render

from ..llm.caller import Overflow
from ..llm.messages import Message, system, user
from ..llm.purposes import Purpose
from ..text import clip, clip_all, tokens
from ..tools.citations import sources_in
from ..tools.tool import Blobs
from . import memory
from .build import Assignment
from .context import AttemptContext
from .records import PERSON, Entry, Part, Trace

Outcome = TypeVar("Outcome")

SHRINKS = 5
OPENING_TOKENS = 150
MOST_FILES_LISTED = 50


class Briefing:
    def __init__(
        self, assignment: Assignment, context: AttemptContext, blobs: Blobs, show: Callable[[Trace], None]
    ) -> None:
        self.assignment = assignment
        self.context = context
        self.budget = context.budgets.memory_tokens
        self.memory: Sequence[Part] = ()
        self.entries: list[Entry] = []
        """The short-term memory."""
        self.round = 1
        self._shrunk = 0
        self._show = show
        self._shown = Trace()
        attachments = assignment.design.attachments_of(assignment.step)
        self._documents = {item.name: blobs.get(item.text).decode() for item in attachments}
        self.attachment_names = list(self._documents)

    def remember(self, entry: Entry) -> None:
        self.entries.append(entry.but(round=self.round))

    def notice(self, text: str, speaker: str = "") -> None:
        """Shown to the person in the short-term memory, and never sent to a model."""
        self.remember(Entry(kind="notice", speaker=speaker, text=text))

    def trace(self) -> Trace:
        """The person's own memory is sent whole, unless the model's context refuses it."""
        whole = not self._shrunk and all(part.kind == "edited" for part in self.memory)
        parts = self.memory if whole else memory.fitted(self.memory, self.budget)
        return Trace(memory=tuple(parts), entries=tuple(self.entries))

    def publish(self) -> None:
        if (trace := self.trace()) != self._shown:
            self._show(trace)
            self._shown = trace

    def documents(self) -> dict[str, str]:
        """Small attachments whole. Of large ones as much as fits, or only the opening where an agent can search."""
        texts = clip_all(list(self._documents.values()), self.budget)
        searches = any("search_attachments" in agent.tools for agent in self.assignment.agents)
        return {
            name: clip(whole, min(OPENING_TOKENS, tokens(text))) if searches and text != whole else text
            for (name, whole), text in zip(self._documents.items(), texts, strict=True)
        }

    def shows_attachments_whole(self) -> bool:
        return self.documents() == self._documents

    def sources_shown(self) -> list[str]:
        return [source for name, text in self.documents().items() for source in sources_in(name, text)]

    def given(self) -> list[str]:
        """What the design, the person and the tools have said to this step, as opposed to what models wrote."""
        step, agents = self.assignment.step, self.assignment.agents
        return [
            self.assignment.design.task,
            *(value for row in (step, *agents) for _, value in row if isinstance(value, str)),
            *(part.text for part in self.memory if part.kind == "edited"),
            *(entry.text for entry in self.entries if entry.speaker == PERSON or (entry.kind == "tool" and entry.ok)),
        ]

    def messages(self, purpose: Purpose, entries: Sequence[Entry] | None = None, **values: object) -> list[Message]:
        """`purpose` names the template that ends the prompt: who is speaking, and what is wanted."""
        assignment, files = self.assignment, sorted(self.assignment.folder.files)
        brief = render(
            "execution/brief",
            step=assignment.step,
            context=self.context,
            documents=self.documents(),
            memory=self.trace().memory,
            files=files[:MOST_FILES_LISTED],
            more_files=len(files[MOST_FILES_LISTED:]),
            clashes=assignment.folder.clashes,
            entries=self._recent(self.entries if entries is None else entries),
        )
        task = assignment.design.task
        ending = render(f"execution/{purpose}", step=assignment.step, task=task, context=self.context, **values)
        opening = render("execution/task", task=task, context=self.context)
        return [system(opening), user(f"{brief}\n\n{ending}")]

    async def fitting(self, call: Callable[[], Awaitable[Outcome]]) -> Outcome:
        """Make a call whose prompt is built from this briefing. If the context overflows, shrink and call again."""
        while True:
            self.publish()
            try:
                return await call()
            except Overflow as overflow:
                if self._shrunk == SHRINKS:
                    raise
                self._shrunk += 1
                self.budget = min(self.budget // 2, overflow.prompt_tokens // 3)
                self.notice(
                    f"The prompt did not fit the model's context. Each memory is cut to {self.budget:,} tokens."
                )

    def _recent(self, entries: Sequence[Entry]) -> list[Entry]:
        """Each agent's latest draft, the criticism that still stands, the person's notes and what the tools did."""
        drafts = [index for index, entry in enumerate(entries) if entry.kind == "draft"]
        since = drafts[-len(self.assignment.agents) :][0] if drafts else 0
        kept = [
            entry
            for index, entry in enumerate(entries)
            if entry.kind in ("note", "tool") or (index >= since and entry.kind not in ("thought", "notice"))
        ]
        used = iter(clip_all([_tool_record(entry) for entry in kept if entry.kind == "tool"], self.budget))
        said = [entry.text for entry in kept if entry.kind != "tool"]
        fitted = iter(clip_all(said, self.budget if self._shrunk else None))
        return [entry.but(text=next(used if entry.kind == "tool" else fitted)) for entry in kept]


def _tool_record(entry: Entry) -> str:
    arguments = "\n".join(f"{name}: {clip(str(value), 600)}" for name, value in entry.arguments.items())
    return f"{arguments}\nResult: {entry.text}".strip()
