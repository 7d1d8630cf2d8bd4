"""The material at the start of each of a step's prompts, fitted to its budgets."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from autoagents_studio.prompts import render

from ...design.rules import WRITING_TOOLS
from ...documents.file_types import PICTURES, suffix
from ...documents.paths import ATTACHMENTS
from ...text.fitting import MIN_TOKENS, Fitted, clip, fit
from ...text.tokens import tokens
from ...tools.sandbox.pytest_check import RUN_TESTS
from ..assignment import Assignment, AttemptContext
from ..memory.dynamic import MemoryPart
from ..memory.short_term import Entry
from . import tool_history

MAX_FILES_LISTED = 50
MAX_WARNINGS_LISTED = 8
WARNING_TOKENS = 80
FIELDS_TOKENS = 200
MAX_INPUTS_WITH_FIELDS = 8
"""Further inputs' field values still appear in their outputs."""


@dataclass(frozen=True)
class Brief:
    documents: dict[str, Fitted]
    memory: list[tuple[MemoryPart, Fitted]]
    entries: list[tuple[Entry, Fitted]]
    calls_left_out: str

    @property
    def memory_shown(self) -> tuple[MemoryPart, ...]:
        """The dynamic memory as shown, with a notice in place of the parts that did not fit at all."""
        shown = [part.but(text=one.text) if one.left_out else part for part, one in self.memory if one.text]
        if missing := [", ".join(part.steps) for part, one in self.memory if one.left_out and not one.text]:
            shown.append(MemoryPart(kind="notice", text=self._omission_notice("earlier steps", missing)))
        return tuple(shown)

    def sections(self, assignment: Assignment, context: AttemptContext, pictures: Sequence[str]) -> list[str]:
        """The attachments, the dynamic memory and the rest, in the order in which they change least often."""
        missing = [name for name, one in self.documents.items() if one.left_out and not one.text]
        attachments = render(
            "execution/attachments",
            documents={name: one.text for name, one in self.documents.items() if name not in missing},
            documents_left_out=missing and self._omission_notice("attachments", missing),
            references=[one.name for one in assignment.attachments if one.is_reference],
        )
        memory = render("execution/memory", memory=self.memory_shown)
        return [text and f"{text}\n\n" for text in (attachments, memory, self._rest(assignment, context, pictures))]

    def _rest(self, assignment: Assignment, context: AttemptContext, pictures: Sequence[str]) -> str:
        files = sorted(assignment.folder.files)
        warned = assignment.ancestors_with_warnings
        fields = [
            (step.label, result.data)
            for step, result in assignment.inputs
            if isinstance(result.data, dict) and not assignment.design.only_answers(step)
        ]
        # The references come first, since they are what a long list must not lose.
        ordered = sorted(assignment.attachments, key=lambda one: not one.is_reference)
        paths = [json.dumps(f"{ATTACHMENTS}/{one.name}", ensure_ascii=False) for one in ordered if one.original]
        return render(
            "execution/brief",
            step=assignment.step,
            context=context,
            warnings={
                step.label: clip(result.warning, WARNING_TOKENS) for step, result in warned[:MAX_WARNINGS_LISTED]
            },
            more_warnings=len(warned[MAX_WARNINGS_LISTED:]),
            pictures=pictures,
            has_pages=any(suffix(name) not in PICTURES for name in pictures),
            has_tools=any(tool in WRITING_TOOLS for agent in assignment.agents for tool in agent.tools),
            item=assignment.item,
            paths=paths[:MAX_FILES_LISTED] if any("run_python" in agent.tools for agent in assignment.agents) else [],
            fields={
                label: clip(json.dumps(data, ensure_ascii=False), FIELDS_TOKENS)
                for label, data in fields[:MAX_INPUTS_WITH_FIELDS]
            },
            files=files[:MAX_FILES_LISTED],
            more_files=len(files[MAX_FILES_LISTED:]),
            clashes=assignment.folder.clashes[:MAX_FILES_LISTED],
            calls_left_out=self.calls_left_out,
            entries=[entry.but(text=one.text) for entry, one in self.entries if one.text or not one.left_out],
        )

    def _omission_notice(self, what: str, names: Sequence[str]) -> str:
        """Returns a notice of omitted material. Its list shrinks with the rest, or it alone could fill the context."""
        shown = sum(tokens(one.text) for one in (*self.documents.values(), *(one for _, one in self.memory)))
        listed = clip(", ".join(names), max(shown // 8, MIN_TOKENS))
        return f"[There was no room for {len(names):,} more of the {what}: {listed}]"


def recent_entries(
    entries: Sequence[Entry], agents: int, tool_budget: int, budget: int | None
) -> tuple[list[tuple[Entry, Fitted]], str]:
    """Fits the latest draft, each agent's latest turn, open criticism, notes and tool calls into the budgets."""
    drafts = [index for index, entry in enumerate(entries) if entry.kind == "draft"]
    turns_taken = [index for index, entry in enumerate(entries) if entry.kind in ("draft", "comment")]
    since = min(drafts[-1], turns_taken[-agents:][0]) if drafts else 0
    texts = {
        index: entry.text
        for index, entry in reversed(list(enumerate(entries)))
        if entry.kind == "note"
        or (index >= since and entry.kind not in ("thought", "notice", "tool", "edit") and not _is_pass(entry))
    }
    judged = max(
        (at for at, entry in enumerate(entries) if entry.kind == "draft" or entry.tool == RUN_TESTS), default=0
    )
    outdated = tool_history.superseded(entries[:judged], entries[judged:])
    calls = [
        (index, _tool_record(entry))
        for index, entry in enumerate(entries)
        if entry.kind == "tool" and index not in outdated
    ]
    turns = [[entries[index]] for index, _ in calls]
    kept = tool_history.retained(turns, [tokens(record) for _, record in calls], tool_budget)
    used = dict(calls[number] for number in reversed(kept))
    fitted = dict(zip(texts, fit(list(texts.values()), budget), strict=True))
    fitted |= zip(used, fit(list(used.values()), tool_budget, keep_end=True), strict=True)
    return [(entries[index], fitted[index]) for index in sorted(fitted)], tool_history.left_out_notice(turns, kept)


def _is_pass(entry: Entry) -> bool:
    return entry.kind == "check" and entry.ok


def _tool_record(entry: Entry) -> str:
    arguments = "\n".join(f"{name}: {value}" for name, value in entry.arguments.items())
    return f"{arguments}\nResult: {entry.text}".strip()
