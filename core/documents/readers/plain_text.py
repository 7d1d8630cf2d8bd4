"""How plain text shows what a page shows by other means. Every reader writes it the same way."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

SUPERSCRIPTS = dict(zip("0123456789+-−–()n, ", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ⁿ, ", strict=True))
SUBSCRIPTS = dict(zip("0123456789+-−–() ", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₍₎ ", strict=True))
CLEAR_WHEN_LEVEL = re.compile(r"st|nd|rd|th|[*†‡§®™©°′'’\"”]+|\[.*\]")
MERGED = "(merged)"
LONGEST_REPEATED = 80

Part = tuple[str, str]
"""A place that can be cited, such as "p. 3", and its text. A document without places is one part, with none."""


class Look(Enum):
    PLAIN = auto()
    RAISED = auto()
    LOWERED = auto()
    STRUCK = auto()
    HIDDEN = auto()


class Run(NamedTuple):
    text: str
    look: Look = Look.PLAIN


REMARKS = {Look.STRUCK: "struck out", Look.HIDDEN: "hidden text"}


def joined(runs: Iterable[Run]) -> str:
    """Programs divide a word into runs at will, so neighbours that look alike are marked as one."""
    groups = groupby((run for run in runs if run.text), key=lambda run: run.look)
    return "".join(_marked("".join(run.text for run in group), look) for look, group in groups)


def _marked(text: str, look: Look) -> str:
    if look is Look.PLAIN or not (core := text.strip()):
        return text
    if look in REMARKS:
        return text.replace(core, remark(REMARKS[look], core), 1)
    letters, sign = (SUPERSCRIPTS, "^") if look is Look.RAISED else (SUBSCRIPTS, "_")
    if all(letter in letters for letter in core):
        return "".join(letters.get(letter, letter) for letter in text)
    return text if CLEAR_WHEN_LEVEL.fullmatch(core) else text.replace(core, f"{sign}({core})", 1)


def remark(kind: str, text: str) -> str:
    """Text that is not the document's running text, such as a footer."""
    return f"({kind}: {' '.join(text.split())})" if text.strip() else ""


def comment(author: str, text: str) -> str:
    return remark(f"comment by {author}" if author.strip() else "comment", text)


def tracked(change: str, text: str) -> str:
    """The running text is given with all changes accepted, and each change is remarked on after its paragraph."""
    return remark(f"tracked change, {change}", text)


def link(text: str, address: str) -> str:
    is_told = address.removeprefix("mailto:").rstrip("/") in text
    return f"[{text}]({address})" if text.strip() and ":" in address and not is_told else text


def check_box(checked: bool) -> str:
    return "☒" if checked else "☐"


def heading(level: int, text: str) -> str:
    return f"{'#' * min(level, 6)} {' '.join(text.split())}" if text.strip() else ""


def blocks(texts: Iterable[str], between: str = "\n\n") -> str:
    return between.join(text.rstrip() for text in texts if text.strip())


def covered(text: str) -> str:
    """What stands in the other cells of a merged one. A label is repeated; a figure is not, or sums would be wrong."""
    is_figure = re.search(r"\d", text) and not re.search(r"[^\W\d]|^(19|20)\d\d(\b|$)", text)
    return MERGED if is_figure or len(text) > LONGEST_REPEATED else text


def table(rows: Sequence[Sequence[str]]) -> str:
    """A Markdown table, in which an empty cell keeps its place."""
    cells = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows]
    if not (cells := [row for row in cells if any(row)]):
        return ""
    width = max(map(len, cells))
    padded = [[*row, *[""] * (width - len(row))] for row in cells]
    return "\n".join(f"| {' | '.join(row)} |" for row in (padded[0], ["---"] * width, *padded[1:]))
