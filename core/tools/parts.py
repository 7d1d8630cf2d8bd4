"""A long text as numbered parts, which a tool gives one at a time."""

from collections.abc import Iterator

from ..errors import BadInput
from ..text import count

PART_CHARACTERS = 6_000


def part_of(text: str, part: int, characters: int) -> tuple[int, int, str]:
    """Where a part starts and ends, and a line that tells the agent how to read on."""
    starts = list(_starts(text, characters))
    parts, part = len(starts), max(part, 1)
    if part > parts:
        raise BadInput(f"There is no part {part}: the text has {count(parts, 'part')}.")
    onward = f" Read on with part={part + 1}." if part < parts else ""
    return starts[part - 1], [*starts, len(text)][part], f"(Part {part} of {parts}.{onward})\n" if parts > 1 else ""


def part_at(text: str, position: int, characters: int) -> int:
    """The number of the part that holds this character."""
    return sum(start <= position for start in _starts(text[: position + characters + 1], characters))


def _starts(text: str, characters: int) -> Iterator[int]:
    """A part ends with a line, unless that would make it less than half as long."""
    yield (start := 0)
    while len(text) - start > characters:
        limit = start + characters
        yield (start := text.rfind("\n", limit - characters // 2, limit) + 1 or limit)
