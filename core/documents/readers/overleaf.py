"""Gives a table that goes on from the page before its header again."""

import re
from collections.abc import Iterator

from .text_marks import remark

MAX_MARGIN_LINES = 3
"""A page's own header or footer may stand between the two parts of a table."""
ASSUMED = remark("note", "this table seems to go on from the page before, whose header is repeated")
RULE = re.compile(r"\|( --- \|)+")
FIGURE = re.compile(r"\W*\d[\d\W]*")
YEAR = re.compile(r"(19|20)\d\d")


def with_header(before: str, page: str) -> str:
    """`before`: the text of the page before, itself with its header."""
    earlier, lines = before.split("\n"), page.split("\n")
    last, first = next(_tables(earlier[::-1]), range(0)), next(_tables(lines), range(0))
    if len(last) < 2 or not first:
        return page
    header, *body = earlier[::-1][last.start : last.stop][::-1]
    is_ruled, top = header.startswith("|"), _cells(lines[first.start])
    if is_ruled != lines[first.start].startswith("|") or top == _cells(header) or len(top) != len(_cells(header)):
        return page
    if any(_is_figure(cell) for cell in _cells(header)) or not _is_data(
        top, body, is_first=is_ruled and not first.start
    ):
        return page
    if is_ruled:
        lines[first.start : first.start + 2] = reversed(lines[first.start : first.start + 2])
    return "\n".join([*lines[: first.start], ASSUMED, header, *lines[first.start :]])


def _tables(lines: list[str]) -> Iterator[range]:
    """The run of rows that begins within the first few lines."""
    for start, line in enumerate(lines[: MAX_MARGIN_LINES + 1]):
        if _is_row(line):
            yield range(start, next((at for at in range(start, len(lines)) if not _is_row(lines[at])), len(lines)))


def _is_row(line: str) -> bool:
    return line.startswith("| ") or len(_cells(line)) > 2


def _cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line)[1:-1] if line.startswith("|") else re.split(" {2,}", line.strip())
    return [cell.strip() for cell in cells]


def _is_figure(cell: str) -> bool:
    return bool(FIGURE.fullmatch(cell)) and not YEAR.fullmatch(cell)


def _is_data(row: list[str], body: list[str], is_first: bool) -> bool:
    """Whether it has figures where the rows before have. A table of words goes on if nothing stands above it."""
    rows = [cells for line in body if not RULE.fullmatch(line) and len(cells := _cells(line)) == len(row)]
    numeric = [at for at in range(len(row)) if 2 * sum(_is_figure(cells[at]) for cells in rows) > len(rows)]
    return any(_is_figure(row[at]) for at in numeric) if numeric else is_first
