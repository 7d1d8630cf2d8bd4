"""Dynamic memory: what one step is handed from the results of its ancestors."""

import json
from collections.abc import Sequence
from typing import Literal

from ...documents.sections import part_at
from ...text.fitting import Fitted, fit
from ...text.strings import count
from ...text.tokens import tokens
from ...values import Value
from ..assignment import Assignment
from ..evidence.table import passed_on

# Digests of every ancestor would make a long chain's prompts grow with the square of its length.
MAX_DIGESTS = 16


class MemoryPart(Value):
    """One piece of a dynamic memory."""

    kind: Literal["output", "digest", "extract", "edited", "notice"]
    text: str
    steps: tuple[str, ...] = ()
    """The steps that it came from."""
    label: str = ""


def recalled(assignment: Assignment) -> list[MemoryPart]:
    """Returns the step's dynamic memory before extraction or truncation, farthest ancestor first."""
    if assignment.steering and assignment.steering.memory is not None:
        return [MemoryPart(kind="edited", text=assignment.steering.memory)]
    parts = [
        MemoryPart(kind="notice", text=f'[The step "{step.label}" was skipped, and has no output.]')
        if result.verdict in ("skipped", "left_out")
        else MemoryPart(
            kind="output", text=passed_on(assignment.design, step, result), steps=(step.id,), label=step.label
        )
        for step, result in assignment.inputs
    ]
    mode = assignment.design.settings.dynamic_memory
    if mode == "direct":
        return parts
    earlier = assignment.ancestors[len(parts) :]
    digests = [
        MemoryPart(kind="output", text=result.output, steps=(step.id,), label=step.label)
        if mode == "extract"
        else MemoryPart(kind="digest", text=result.digest, steps=(step.id,), label=step.label)
        for step, result in reversed(earlier[:MAX_DIGESTS])
        if result.verdict != "skipped"
    ]
    if left_out := len(earlier[MAX_DIGESTS:]):
        digests.insert(0, MemoryPart(kind="notice", text=f"[{count(left_out, 'still earlier step')} left out]"))
    return [*digests, *parts]


def needs_extraction(assignment: Assignment, parts: Sequence[MemoryPart], budget: int) -> bool:
    mode = assignment.design.settings.dynamic_memory
    if not parts or parts[0].kind == "edited" or mode == "direct":
        return False
    return mode == "extract" or sum(tokens(part.text) for part in parts) > budget


def fitted(
    parts: Sequence[MemoryPart], budget: int | None, part_characters: int | None
) -> list[tuple[MemoryPart, Fitted]]:
    """Truncates the parts to the budget, digests first. `part_characters` is None if `read_input` is off."""
    ranked = sorted(range(len(parts)), key=lambda index: parts[index].kind == "digest")

    def way_to_rest(rank: int, kept: int) -> str:
        part = parts[ranked[rank]]
        if part_characters is None or part.kind != "output":
            return ""
        step = json.dumps(part.steps[0], ensure_ascii=False)
        return f"Read on with read_input(step={step}, part={part_at(part.text, kept, part_characters)})."

    shown = dict(zip(ranked, fit([parts[index].text for index in ranked], budget, False, way_to_rest), strict=True))
    return [(part, shown[index]) for index, part in enumerate(parts)]


def as_text(parts: Sequence[MemoryPart]) -> str:
    return "\n\n".join(f"From '{part.label}':\n{part.text}" if part.label else part.text for part in parts)
