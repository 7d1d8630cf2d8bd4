"""A sheet of any kind of workbook as CSV, with no guess at which row is the header."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...sections import place_name
from ..limits import MAX_TEXT_CHARACTERS, UnpacksTooLarge
from ..text_marks import Part, blocks, merged_text

HIDDEN_SHEET = "(This sheet is hidden.)"
MAX_MERGED_COLUMNS = 100


class Merge(NamedTuple):
    rows: range
    columns: range


@dataclass
class Sheet:
    """Rows and columns count from zero."""

    title: str
    hidden: bool
    rows: Iterable[tuple[int, list[str]]] = ()
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merges: list[Merge] = field(default_factory=list)
    comments: dict[tuple[int, int], str] = field(default_factory=dict)
    drawings: list[str] = field(default_factory=list)
    keeps_empty_rows: bool = False
    """Set where formulas are shown, so that their row references can be followed."""


def sheet_part(name: str, sheet: Sheet) -> Part:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    written = 0
    for number, cells in _marked(sheet, _merged(sheet)):
        if sheet.keeps_empty_rows:
            out.write(",\n" * (number - written))
        writer.writerow(cells)
        written = number + 1
        if out.tell() > MAX_TEXT_CHARACTERS:
            raise UnpacksTooLarge(name)
    text = blocks([out.getvalue(), *sheet.comments.values(), *sheet.drawings], "\n")
    return place_name(sheet.title) or "sheet", f"{HIDDEN_SHEET}\n{text}" if sheet.hidden and text else text


def _merged(sheet: Sheet) -> Iterator[tuple[int, list[str]]]:
    """The non-empty rows, with their merged cells filled."""
    starting = defaultdict(list)
    for merge in sheet.merges:
        starting[merge.rows.start].append(merge)
    open_merges: list[tuple[Merge, str]] = []
    for number, cells in sheet.rows:
        while cells and not cells[-1]:
            cells.pop()
        if not cells:
            continue
        open_merges = [(merge, text) for merge, text in open_merges if number in merge.rows]
        for merge in starting.get(number, ()):
            is_title = len(cells) == 1 and len(merge.columns) > 1
            if not is_title and (text := "".join(cells[merge.columns.start :][:1])):
                open_merges.append((merge, merged_text(text)))
        for merge, text in open_merges:
            for column in merge.columns[:MAX_MERGED_COLUMNS]:
                cells += [""] * (column + 1 - len(cells))
                if (number, column) != (merge.rows.start, merge.columns.start):
                    cells[column] = text
        yield number, cells


def _marked(sheet: Sheet, rows: Iterable[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    """Marks hidden rows and columns, and moves each comment from `sheet.comments` into its cell."""
    commented = defaultdict(list)
    for number, column in sheet.comments:
        commented[number].append(column)
    unmarked = set(sheet.hidden_columns)
    for number, cells in rows:
        for column in commented.get(number, ()):
            cells += [""] * (column + 1 - len(cells))
            cells[column] = f"{cells[column]} {sheet.comments.pop((number, column))}".strip()
        for column in [column for column, text in enumerate(cells) if text and column in unmarked] if unmarked else ():
            cells[column] += " (hidden column)"
            unmarked.remove(column)
        if number in sheet.hidden_rows:
            cells[0] = f"(hidden row) {cells[0]}".strip()
        yield number, cells
