"""The cells of a workbook of rows or cases, as the person sees them."""

import re
from bisect import bisect_left
from typing import Any

from ..design import sheets
from ..tools.formats.limits import Allowance, Source
from ..tools.formats.number_formats import shown

NOT_CALCULATED = "#NOT CALCULATED"
"""Stands for a formula that was saved without its result."""
ERROR_VALUE = re.compile(rf"#(?:N/A|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|NAME\?)|{NOT_CALCULATED}")
EMPTY_RESULT = "\0"
"""Tells a formula that gives an empty text from one without a result."""
TELLING_FORMAT = re.compile(r"\A00[0 \\-]*\Z|%")
"""Leading zeros and percentages change what a number says. Other formats would only round it."""


def read(name: str, data: bytes, keep_formulas: bool = False) -> dict[str, list[sheets.Line]]:
    """With `keep_formulas`, one that was saved without its result stays the text that was typed."""
    from ..tools.formats.xlsx import merged_cells  # openpyxl is slow to import

    typed, saved = sheets.read_xlsx(name, data), sheets.read_xlsx(name, data, _value)
    merges, tables = merged_cells(Source(name, data, Allowance(sheets.MAX_UNPACKED_BYTES, ocr_until=0))), {}
    for title, lines in typed.items():
        values = dict(saved.get(title, ()))
        rows = [(number, _with_results(cells, values.get(number, []), keep_formulas)) for number, cells in lines]
        tables[title] = rows = [(number, cells) for number, cells in rows if "".join(cells).strip()]
        for merge in merges.get(title, ()):
            start, end = (bisect_left(rows, (at + 1, [])) for at in (merge.rows.start, merge.rows.stop))
            if start < end and rows[start][0] == merge.rows.start + 1:
                _fill_down([cells for _, cells in rows[start:end]], merge.columns.start)
    return tables


def _value(cell: Any) -> object:
    if cell.value is None:
        return None if cell.data_type == "n" else EMPTY_RESULT
    is_telling = isinstance(cell.value, int | float) and TELLING_FORMAT.search(cell.number_format or "")
    return shown(cell.value, cell.number_format) if is_telling else cell.value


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
