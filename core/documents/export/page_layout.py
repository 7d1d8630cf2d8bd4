"""Fits tables to the page by their content: in smaller type, then on a turned page, and at last in several parts."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ...text.words import is_right_to_left
from .pandoc import Node, text_of, with_directions

SMALLER_POINTS = (9, 8)
PADDING = 0.6
"""On each side of a cell. This and all other widths of text are in ems."""
MIN_PROSE = 9
MAX_WORD_LETTERS = 24
"""A longer word, such as an address, may break. look.typ has the same number."""
WORD = re.compile(rf"[^\s\u2e80-\ud7ff\uff00-\uffef]{{1,{MAX_WORD_LETTERS}}}")
FIGURE = re.compile(r"(?=.*\d).{1,18}")
"""A short cell with a digit, such as "EUR 1 250,00" or a date, stays on one line."""
INDENT_POINTS = 48
MAX_TURNED_BLOCKS = 6
"""A section of up to so many blocks is turned whole, which keeps a table with its heading and its notes."""


class Page(NamedTuple):
    """The width of its text, upright and turned, and the size of its type, all in points."""

    width: float
    turned_width: float
    points: float


class Column(NamedTuple):
    least: float
    most: float


class TableLayout(NamedTuple):
    points: float
    is_turned: bool
    widths: list[float]
    is_right_to_left: bool


class Stretch(NamedTuple):
    """Blocks on pages of one orientation."""

    is_turned: bool
    blocks: list[Node]


def laid_out(blocks: Sequence[Node], page: Page) -> list[Stretch]:
    """Each table gets a "layout", which pandoc ignores."""
    narrow = page._replace(width=page.width - INDENT_POINTS, turned_width=page.width - INDENT_POINTS)
    placed: list[tuple[bool, Node]] = []
    for section in _sections(blocks):
        fitted = [
            one for block in section for one in (_fitted(block, page) if _is_table(block) else _nested([block], narrow))
        ]
        turned = [_is_table(block) and block["layout"].is_turned for block in fitted]
        for at in reversed(range(len(fitted) - 1)):
            turned[at] |= fitted[at]["t"] == "Header" and turned[at + 1]
        is_whole = any(turned) and len(section) <= MAX_TURNED_BLOCKS
        placed += [(is_whole or is_turned, block) for is_turned, block in zip(turned, fitted, strict=True)]
    return [
        Stretch(is_turned, list(with_directions([block for _, block in run])))
        for is_turned, run in groupby(placed, lambda pair: pair[0])
    ]


def layouts_in(node: Any) -> Iterator[TableLayout]:
    """In the order of the document's body, which has no footnotes."""
    if _is_table(node):
        yield node["layout"]
    elif isinstance(node, list) or (isinstance(node, dict) and node["t"] != "Note"):
        for child in node if isinstance(node, list) else node.values():
            yield from layouts_in(child)


def _sections(blocks: Sequence[Node]) -> list[list[Node]]:
    sections: list[list[Node]] = []
    for block in blocks:
        if not sections or (block["t"] == "Header" and sections[-1][-1]["t"] != "Header"):
            sections.append([])
        sections[-1].append(block)
    return sections


def _is_table(node: Any) -> bool:
    return isinstance(node, dict) and node["t"] == "Table"


def _nested(node: Any, page: Page) -> Any:
    if isinstance(node, list):
        return [one for item in node for one in (_fitted(item, page) if _is_table(item) else [_nested(item, page)])]
    return {key: _nested(value, page) for key, value in node.items()} if isinstance(node, dict) else node


def _fitted(table: Node, page: Page) -> Iterator[Node]:
    """Every part of a table that is too wide for any page repeats the first column."""
    _, _, _, head, bodies, _ = table["c"]
    rows = [[text_of(cell[4]) for cell in cells] for _, cells in [*head[1], *(row for b in bodies for row in b[3])]]
    columns = [_column(cells) for cells in zip(*rows, strict=True)]
    parts = [[0]]
    for at in range(1, len(columns)):
        if parts[-1][1:] and not _room([columns[one] for one in (*parts[-1], at)], page):
            parts.append([0])
        parts[-1].append(at)
    smallest = min(*SMALLER_POINTS, page.points), page.turned_width > page.width
    is_reversed = is_right_to_left(text_of(table))
    for part in parts:
        kept = [columns[at] for at in part]
        points, is_turned = (None if parts[1:] else _room(kept, page)) or smallest
        width = page.turned_width if is_turned else page.width
        widths = _widths(kept, points, width)
        if is_reversed:  # Word and LibreOffice put a narrower one on opposite sides
            widths = [one * width / sum(widths) for one in widths]
        yield _part(table, part, TableLayout(points, is_turned, widths, is_reversed), width)


def _room(columns: Sequence[Column], page: Page) -> tuple[float, bool] | None:
    """The largest type in which they fit, and whether the page is turned for it."""
    sizes = [page.points, *(points for points in SMALLER_POINTS if points < page.points)]
    needed = sum(column.least for column in columns)
    choices = ((points, is_turned) for is_turned in (False, True) for points in sizes)
    return next((one for one in choices if needed * one[0] <= (page.turned_width if one[1] else page.width)), None)


def _column(cells: Sequence[str]) -> Column:
    lines = {
        (line, 1 if at else 1.15) for at, cell in enumerate(cells) for line in cell.split("\n")
    }  # the head is bold
    most = max(_width(line) * weight for line, weight in lines)
    unbroken = (
        _width(word) * weight
        for line, weight in lines
        for word in ([line] if weight == 1 and FIGURE.fullmatch(line) else WORD.findall(line))
    )
    prose = min(MIN_PROSE, max((_width(line) for line, weight in lines if weight == 1), default=0))
    return Column(max([1, prose, *unbroken]) + 2 * PADDING, max(1, most) + 2 * PADDING)


def _width(text: str) -> float:
    """On the generous side, as the reader's font is unknown. These are about DejaVu Sans, the widest in common use."""
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter in "MWmw%@—":
        return 1
    return 0.38 if letter in " .,:;'!|()-/fijlrtI" else 0.76 if letter.isupper() or letter in "+−=<>#&" else 0.65


def _widths(columns: Sequence[Column], points: float, available: float) -> list[float]:
    """As browsers do it: each column gets its least, and of the rest a share by how much more it could use."""
    least, most = (points * sum(side) for side in zip(*columns, strict=True))
    share = min(1, max(0, available - least) / (most - least)) if most > least else 0
    scale = points * min(1, available / least)
    return [scale * (column.least + share * (column.most - column.least)) for column in columns]


def _part(table: Node, columns: Sequence[int], layout: TableLayout, width: float) -> Node:
    _, caption, specifications, head, bodies, foot = table["c"]

    def cut(rows: list[Any]) -> list[Any]:
        return [[attributes, [cells[at] for at in columns]] for attributes, cells in rows]

    content = [
        ["", ["typst:no-figure"], [["typst:text:size", f"{layout.points}pt"]]],
        caption,
        [
            [specifications[at][0], {"t": "ColWidth", "c": one / width}]
            for at, one in zip(columns, layout.widths, strict=True)
        ],
        [head[0], cut(head[1])],
        [[*body[:3], cut(body[3])] for body in bodies],
        foot,
    ]
    return {"t": "Table", "c": content, "layout": layout}
