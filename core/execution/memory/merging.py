"""Making the outputs of many items fit one prompt. Each enters a merging call, and so does each merged text in turn."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise

from autoagents_studio.prompts import render

from ...llm.caller import Overflow
from ...llm.messages import system, user
from ...llm.models.profile import TOKENS_PER_WORD
from ...llm.purposes import Purpose
from ...text.tokens import characters_within, tokens
from ..active_step import ActiveStep, observer
from .dynamic import MemoryPart

FEWEST_TOKENS_A_CALL = 100
SHRINKING = 4
"""A merged text is asked to be this many times shorter than what a call may read."""
LEAST_GAIN = 0.9


async def condense(step: ActiveStep) -> list[str]:
    """Replaces those parts of the dynamic memory that need it. Returns the labels of their steps."""
    assignment = step.assignment
    whole = assignment.ancestors if assignment.design.settings.dynamic_memory == "extract" else assignment.inputs
    results = {source.id: result for source, result in whole if result.item_lengths}
    parts, budget = list(step.prompts.dynamic_memory), step.context.budgets.memory_tokens
    of_items = [at for at, part in enumerate(parts) if part.kind == "output" and part.steps[0] in results]
    others = sum(tokens(part.text) for at, part in enumerate(parts) if at not in of_items) if of_items else 0
    condensed = []
    for at in of_items:
        part, room = parts[at], max(budget - others, budget // 2) // len(of_items)
        if tokens(part.text) > room:
            bounds = pairwise([0, *accumulate(results[part.steps[0]].item_lengths)])
            text = await _Tree(step, part.label).merged([part.text[start:end] for start, end in bounds], room)
            parts[at] = MemoryPart(kind="extract", text=text, steps=part.steps)
            condensed.append(part.label)
    if condensed:
        step.prompts.set_dynamic_memory(parts)
    return condensed


class _Tree:
    def __init__(self, step: ActiveStep, source: str) -> None:
        self._step = step
        self._source = source
        self._at_once = step.context.budgets.memory_tokens
        """What one call can read, and so the most that the step can. It falls when a prompt proves too long."""

    async def merged(self, texts: Sequence[str], room: int) -> str:
        """If the model does not shorten them, the result stays too long, and is cut and warned of like any other."""
        while (size := sum(map(tokens, texts))) > min(room, self._at_once):
            texts = await self._level(texts, room)
            if sum(map(tokens, texts)) > size * LEAST_GAIN:
                break
        return "".join(texts).strip()

    async def _level(self, texts: Sequence[str], room: int) -> list[str]:
        merged, waiting = [], deque(_groups(texts, self._at_once))
        while waiting:
            group = waiting.popleft()
            try:
                merged.append(await self._call("".join(group), min(room, self._at_once // SHRINKING)))
            except Overflow:
                if (half := min(self._at_once, sum(map(tokens, group)) // 2)) < FEWEST_TOKENS_A_CALL:
                    raise
                self._at_once = half
                waiting = deque(_groups(list(chain(group, *waiting)), half))
        return merged

    async def _call(self, text: str, length: int) -> str:
        assignment, context = self._step.assignment, self._step.context
        words = round(min(length, context.budgets.output_tokens) / TOKENS_PER_WORD)
        opening = render("execution/task", task=assignment.design.task, context=context)
        asking = render("execution/merge", source=self._source, text=text.strip(), step=assignment.step, words=words)
        reply = await self._step.caller.write(observer(Purpose.MERGE), [system(opening), user(asking)])
        return f"{reply.text.strip()}\n\n" if reply.text.strip() and reply.finish != "length" else text


def _groups(texts: Sequence[str], budget: int) -> Iterator[list[str]]:
    """A text that no call can hold is split."""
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
