"""The plain-text notation that all readers share for superscripts, comments, links, headings and tables."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from itertools import accumulate, groupby
from typing import NamedTuple

SUPERSCRIPTS = dict(zip("0123456789+-−–()n, ", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ⁿ, ", strict=True))
SUBSCRIPTS = dict(zip("0123456789+-−–() ", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₍₎ ", strict=True))
NEEDS_NO_MARKUP = re.compile(r"st|nd|rd|th|[*†‡§®™©°′'’\"”]+|\[.*\]")
MERGED = "(merged)"
MAX_REPEATED = 80

Part = tuple[str, str]
"""A citable place, such as "p. 3", and its text. A document without places is one part whose place is empty."""


class Look(Enum):
    PLAIN = auto()
    RAISED = auto()
    LOWERED = auto()
    STRUCK = auto()
    HIDDEN = auto()


class Run(NamedTuple):
    text: str
    look: Look = Look.PLAIN


HIDDEN = "hidden text"
STYLE_REMARKS = {Look.STRUCK: "struck out", Look.HIDDEN: HIDDEN}


def join_runs(runs: Iterable[Run]) -> str:
    """Joins runs into text. Editors split words into runs arbitrarily, so neighbours of one style are merged first."""
    groups = groupby((run for run in runs if run.text), key=lambda run: run.look)
    return "".join(_marked("".join(run.text for run in group), look) for look, group in groups)


def _marked(text: str, look: Look) -> str:
    if look is Look.PLAIN or not (core := text.strip()):
        return text
    if look in STYLE_REMARKS:
        return text.replace(core, remark(STYLE_REMARKS[look], core), 1)
    letters, sign = (SUPERSCRIPTS, "^") if look is Look.RAISED else (SUBSCRIPTS, "_")
    if all(letter in letters for letter in core):
        return "".join(letters.get(letter, letter) for letter in text)
    return text if NEEDS_NO_MARKUP.fullmatch(core) else text.replace(core, f"{sign}({core})", 1)


def remark(kind: str, text: str) -> str:
    """Formats text from outside the main flow, such as a footer, as `(kind: text)`."""
    depths = list(accumulate({"(": 1, ")": -1}.get(character, 0) for character in text)) if kind == HIDDEN else []
    if depths and (min(depths) < 0 or depths[-1]):  # it may be hostile, and must not end its own mark
        text = text.replace("(", "[").replace(")", "]")
    return f"({kind}: {' '.join(text.split())})" if text.strip() else ""


def comment(author: str, text: str) -> str:
    return remark(f"comment by {author}" if author.strip() else "comment", text)


def tracked(change: str, text: str) -> str:
    """The remark that follows a paragraph for a tracked change. The paragraph itself has all changes accepted."""
    return remark(f"tracked change, {change}", text)


def link(text: str, address: str) -> str:
    shows_address = address.removeprefix("mailto:").rstrip("/") in text
    return (
        f"[{text}]({address})"
        if text.strip() and (":" in address or address.startswith("#")) and not shows_address
        else text
    )


def check_box(checked: bool) -> str:
    return "☒" if checked else "☐"


def heading(level: int, text: str) -> str:
    return f"{'#' * min(level, 6)} {' '.join(text.split())}" if text.strip() else ""


def blocks(texts: Iterable[str], between: str = "\n\n") -> str:
    return between.join(text.rstrip() for text in texts if text.strip())


def merged_text(text: str) -> str:
    """The text for the other cells of a merged range. Labels are repeated; numbers are not, or sums would be wrong."""
    is_figure = re.search(r"\d", text) and not re.search(r"[^\W\d]|^(19|20)\d\d(\b|$)", text)
    return MERGED if is_figure or len(text) > MAX_REPEATED else text


def table_cell(text: str) -> str:
    """On one line, and with no bar that would end it."""
    return " ".join(text.split()).replace("|", "\\|")


def table(rows: Sequence[Sequence[str]]) -> str:
    """A Markdown table, in which an empty cell keeps its place."""
    cells = [list(map(table_cell, row)) for row in rows]
    if not (cells := [row for row in cells if any(row)]):
        return ""
    width = max(map(len, cells))
    padded = [[*row, *[""] * (width - len(row))] for row in cells]
    return "\n".join(f"| {' | '.join(row)} |" for row in (padded[0], ["---"] * width, *padded[1:]))
