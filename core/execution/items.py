"""The items of a step that runs for each: the entries of a list, the attachments, or parts of their text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..design.model import Attachment, Design, Step
from ..design.step_fields import ATTACHMENTS, PARTS
from ..reserved import PREFIX
from ..text import fold, one_line
from ..tokens import BYTES_PER_TOKEN
from ..tools.sections import MARKED, TABLES, suffix
from ..tools.tool import Blobs
from ..values import fingerprint
from .memory.long_term import Result

MAX_ITEMS = 1_000
PART_BYTES = (6_000, 12_000, 24_000, 48_000)
"""The first that gives no more than `MAX_ITEMS`. It never follows the model, or another model would redo every item."""


@dataclass(frozen=True)
class Item:
    name: str
    text: str = ""
    """The list's entry, or the part. Empty for a whole attachment."""
    attachment: Attachment | None = None


def items_of(design: Design, step: Step, source: Result | None, blobs: Blobs) -> dict[str, Item]:
    """By id, so equal ones count once. `source` is the result of the step that holds the list."""
    if step.for_each == ATTACHMENTS:
        items: Sequence[Item] = [Item(one.name, attachment=one) for one in design.attachments_of(step)]
    elif step.for_each == PARTS:
        chosen = design.settings.memory_tokens
        items = _parts(
            tuple(design.attachments_of(step)), (chosen * BYTES_PER_TOKEN * 9 // 10,) if chosen else PART_BYTES, blobs
        )
    else:
        entries = field_of(source, step.references()["for_each"].field)
        items = [Item(entry, entry) for entry in entries] if isinstance(entries, list) else []
    by_id: dict[str, Item] = {}
    for item in items:
        by_id.setdefault(f"{step.id}{PREFIX}{fingerprint(item.attachment and item.attachment.name, item.text)}", item)
    return by_id


def field_of(result: Result | None, name: str) -> object:
    data = result.data if result and isinstance(result.data, dict) else {}
    return next((value for field, value in data.items() if fold(field) == fold(name)), None)


def too_many(step: Step, number: int) -> str:
    """Empty if they are within the limit."""
    if number <= MAX_ITEMS:
        return ""
    advice = "Attach less, or raise 'memory_tokens'." if step.for_each == PARTS else "Shorten that list."
    return f"'{one_line(step.for_each)}' has {number:,} items, and the limit is {MAX_ITEMS:,}. {advice}"


@lru_cache(maxsize=4)
def _parts(attachments: tuple[Attachment, ...], sizes: tuple[int, ...], blobs: Blobs) -> list[Item]:
    texts = {one: blobs.get(one.text).decode() for one in attachments if one.text}
    whole = sum(len(text.encode()) for text in texts.values())
    for size in [size for size in sizes if whole <= size * MAX_ITEMS] or sizes[-1:]:
        parts = [
            Item(f"{one.name}, part {number}", part, one)
            for one, text in texts.items()
            for number, part in enumerate(_split(one.name, text, size), 1)
        ]
        if len(parts) <= MAX_ITEMS:
            break
    return parts


def _split(name: str, text: str, size: int) -> Iterator[str]:
    """At the ends of lines. A part that begins inside a page is told which, and one inside a table gets its header."""
    lines: list[str] = []
    opening, taken = "", 0
    # A line that is too long for a part breaks after a space, if it has one.
    for line in re.findall(rf"[^\n]{{0,{size // 4}}}(?:\n|\Z)|[^\n]{{1,{size // 4}}} |[^\n]{{1,{size // 4}}}", text):
        is_mark = suffix(name) in MARKED and line.startswith(f"[{name}, ")
        if taken + len(line.encode()) > size and lines:
            yield "".join(lines)
            lines = [] if is_mark else [opening]
            taken = len(opening.encode())
        if is_mark or (suffix(name) in TABLES and opening.count("\n") == (suffix(name) in MARKED)):
            opening = line if is_mark else opening + line.rstrip("\n") + "\n"
        lines.append(line)
        taken += len(line.encode())
    if "".join(lines).strip():
        yield "".join(lines)
