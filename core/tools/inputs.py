"""`read_input`: an earlier step's output, for a step whose prompt had room for only some of it."""

from ..errors import BadInput
from ..text import fold, suggest
from .define import define
from .parts import part_of
from .tool import Outcome, Passage, ToolContext


async def _read(context: ToolContext, step: str, part: int = 1) -> Outcome:
    found = [(row, text) for row, text in context.inputs if row.id == step]
    found = found or [(row, text) for row, text in context.inputs if fold(step) in (fold(row.id), fold(row.label))]
    if len(found) != 1:
        raise BadInput(f"Name an earlier step by its id. {suggest(step, (row.id for row, _ in context.inputs))}")
    row, text = found[0]
    start, end, notice = part_of(text, part, context.part_characters)
    return Outcome(text=notice + text[start:end], passage=Passage(kind="input", name=row.id, start=start, end=end))


READ_INPUT = define("read_input", "Read the output of an earlier step. A long one comes in parts.", _read)
