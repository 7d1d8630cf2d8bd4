"""Condenses the outputs of many items to fit one prompt, by merging them in groups, level by level."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, pairwise

from autoagents_studio.prompts import render

from ...llm.caller import Caller, Overflow
from ...llm.client import Clients
from ...llm.journal import Journal
from ...llm.messages import system, user
from ...llm.models.profile import TOKENS_PER_WORD
from ...llm.purposes import Purpose
from ...reserved import step_of
from ...text.tokens import characters_within, tokens
from ...values import fingerprint
from ..active_step import ActiveStep, observer
from .dynamic import MemoryPart

MIN_TOKENS_PER_CALL = 100
COMPRESSION_RATIO = 4
"""The requested length of a merged text is a call's input limit divided by this."""
MAX_REMAINING_SHARE = 0.9


class SharedMerges:
    """Makes each merge once for all the items of a step, in a journal of its own."""

    def __init__(self, clients: Clients, journal_of: Callable[[str, str], Journal]) -> None:
        self._clients = clients
        self._journal_of = journal_of
        self._locks = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._merged: dict[str, str] = {}

    async def merged(self, step: ActiveStep, source: str, texts: Sequence[str], target: int) -> str:
        row, context = step.assignment.step, step.context
        if not step.assignment.item:
            return await _TreeMerger(step, step.caller, source).merged(texts, target)
        key = fingerprint(step_of(row.id), row.instruction, step.assignment.hashes.task, context.setup, texts, target)
        async with self._locks[key]:
            if key not in self._merged:
                journal = self._journal_of(step_of(row.id), key)
                with Caller(self._clients, journal, context.budgets.output_tokens).attempt() as caller:
                    self._merged[key] = await _TreeMerger(step, caller, source).merged(texts, target)
        return self._merged[key]


async def condense(step: ActiveStep, merges: SharedMerges) -> list[str]:
    """Condenses the for-each outputs in the dynamic memory that are too long. Returns their steps' labels."""
    assignment = step.assignment
    sources = assignment.ancestors if assignment.design.settings.dynamic_memory == "extract" else assignment.inputs
    results = {source.id: result for source, result in sources if result.item_lengths}
    parts, budget = list(step.prompts.dynamic_memory), step.context.budgets.memory_tokens
    indexes = [at for at, part in enumerate(parts) if part.kind == "output" and part.steps[0] in results]
    others = sum(tokens(part.text) for at, part in enumerate(parts) if at not in indexes) if indexes else 0
    condensed = []
    for at in indexes:
        part, room = parts[at], max(budget - others, budget // 2) // len(indexes)
        if tokens(part.text) > room:
            target = budget // 2 // len(indexes) if assignment.item else room  # the same for all items, to be shared
            bounds = pairwise([0, *accumulate(results[part.steps[0]].item_lengths)])
            text = await merges.merged(step, part.label, [part.text[start:end] for start, end in bounds], target)
            parts[at] = MemoryPart(kind="extract", text=text, steps=part.steps)
            condensed.append(part.label)
    if condensed:
        step.prompts.set_dynamic_memory(parts)
    return condensed


class _TreeMerger:
    def __init__(self, step: ActiveStep, caller: Caller, source: str) -> None:
        self._step = step
        self._caller = caller
        self._source = source
        self._tokens_per_call = step.context.budgets.memory_tokens
        """The input limit of one call, and so of the step. It is lowered when a prompt overflows."""

    async def merged(self, texts: Sequence[str], target: int) -> str:
        """Merges until the texts fit. If the model stops shortening them, they are later truncated with a warning."""
        while (size := sum(map(tokens, texts))) > min(target, self._tokens_per_call):
            texts = await self._level(texts, target)
            if sum(map(tokens, texts)) > size * MAX_REMAINING_SHARE:
                break
        return "".join(texts).strip()

    async def _level(self, texts: Sequence[str], target: int) -> list[str]:
        merged, waiting = [], deque(_groups(texts, self._tokens_per_call))
        while waiting:
            group = waiting.popleft()
            try:
                merged.append(await self._call("".join(group), min(target, self._tokens_per_call // COMPRESSION_RATIO)))
            except Overflow:
                if (half := min(self._tokens_per_call, sum(map(tokens, group)) // 2)) < MIN_TOKENS_PER_CALL:
                    raise
                self._tokens_per_call = half
                waiting = deque(_groups(list(chain(group, *waiting)), half))
        return merged

    async def _call(self, text: str, length: int) -> str:
        assignment, context = self._step.assignment, self._step.context
        words = round(min(length, context.budgets.output_tokens) / TOKENS_PER_WORD)
        opening = render("execution/task", task=assignment.design.task, context=context)
        request = render("execution/merge", source=self._source, text=text.strip(), step=assignment.step, words=words)
        reply = await self._caller.write(observer(Purpose.MERGE), [system(opening), user(request)])
        return f"{reply.text.strip()}\n\n" if reply.text.strip() and reply.finish != "length" else text


def _groups(texts: Sequence[str], budget: int) -> Iterator[list[str]]:
    """Groups texts within the budget, splitting any text that exceeds it."""
    group: list[str] = []
    size = 0
    for text in texts:
        while piece := text[: max(1, characters_within(text, budget))]:
            text = text[len(piece) :]
            if group and size + tokens(piece) > budget:
                yield group
                group, size = [], 0
            group.append(piece)
            size += tokens(piece)
    if group:
        yield group
