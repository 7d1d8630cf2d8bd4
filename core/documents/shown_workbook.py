"""Reads a workbook of rows or cases as Excel displays it: formatted values, without hidden rows or sheets."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..tables import writing
from ..tables.reading import MAX_UNPACKED_BYTES, Line, read_xlsx
from ..text.strings import count, one_line
from ..warnings import StudioWarning, WarningCode
from .readers.limits import Allowance, Source
from .readers.office.number_formats import format_cell
from .readers.office.sheets import Sheet

NOT_CALCULATED = "#NOT CALCULATED"
"""Placeholder for a formula that was saved without its result."""
ERROR_VALUE = re.compile(rf"#(?:N/A|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|NAME\?)|{NOT_CALCULATED}")
EMPTY_RESULT = "\0"
"""Distinguishes a formula whose result is an empty string from one with no saved result."""
PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")
"""Matches a number whose format at most rounds it. The exact value is then used instead."""


class Workbook(NamedTuple):
    sheets: dict[str, list[Line]]
    hidden_rows: dict[str, list[int]]
    """By sheet, the numbers of the non-empty rows that are hidden or filtered out. `sheets` omits them."""
    hidden_sheets: list[str]
    """The titles of the non-empty hidden sheets. `sheets` omits them."""

    def warnings(self, titles: Iterable[str]) -> Iterator[StudioWarning]:
        """Warnings about hidden rows in the sheets `titles`, and about every hidden sheet."""
        for title in titles:
            if hidden := self.hidden_rows.get(title):
                numbers = one_line(", ".join(map(str, hidden)))
                yield WarningCode.HIDDEN_ROWS.of(sheet=one_line(title), rows=count(len(hidden), "row"), numbers=numbers)
        for title in self.hidden_sheets:
            yield WarningCode.HIDDEN_SHEET.of(sheet=one_line(title))


def read(name: str, data: bytes, keep_formulas: bool = False) -> Workbook:
    """With `keep_formulas`, a formula that has no saved result is returned as its source text."""
    from .readers.office.xlsx import layouts  # openpyxl is slow to import

    typed, saved = read_xlsx(name, data), read_xlsx(name, data, _value)
    layout, book = layouts(Source(name, data, Allowance(MAX_UNPACKED_BYTES, ocr_until=0))), Workbook({}, {}, [])
    for title, lines in typed.items():
        sheet = layout.get(title) or Sheet(title, hidden=False)
        if sheet.hidden:
            book.hidden_sheets.append(title)
            continue
        values = dict(saved.get(title, ()))
        rows = [(number, _with_results(cells, values.get(number, []), keep_formulas)) for number, cells in lines]
        rows = [(number, cells) for number, cells in rows if "".join(cells).strip()]
        for merge in sheet.merges:
            start, end = (bisect_left(rows, (at + 1, [])) for at in (merge.rows.start, merge.rows.stop))
            if start < end and rows[start][0] == merge.rows.start + 1:
                _fill_down([cells for _, cells in rows[start:end]], merge.columns.start)
        book.sheets[title] = [(number, cells) for number, cells in rows if number - 1 not in sheet.hidden_rows]
        book.hidden_rows[title] = [number for number, _ in rows if number - 1 in sheet.hidden_rows]
    return book


def _value(cell: Any) -> object:
    from openpyxl.utils.datetime import to_excel

    value, code = cell.value, cell.number_format or "General"
    if value is None:
        return None if cell.data_type == "n" else EMPTY_RESULT
    if isinstance(value, str):
        return value if code in ("General", "@") else format_cell(value, code)
    text = format_cell(value, code)
    if not isinstance(value, int | float):
        return writing.TypedCell(text, to_excel(value), code)  # type: ignore[no-untyped-call]
    return writing.TypedCell(format_cell(value, "General") if PLAIN_NUMBER.fullmatch(text) else text, value, code)


def _with_results(typed: list[str], saved: list[str], keep_formulas: bool) -> list[str]:
    saved = saved + [""] * (len(typed) - len(saved))
    return [
        "" if value == EMPTY_RESULT else value or (text if keep_formulas else NOT_CALCULATED) * text.startswith("=")
        for text, value in zip(typed, saved, strict=False)
    ]


def _fill_down(rows: list[list[str]], column: int) -> None:
    if column < len(rows[0]):
        for cells in rows[1:]:
            cells += [""] * (column + 1 - len(cells))
            cells[column] = rows[0][column]
