"""Writes rows of text as CSV or xlsx, escaped so that no cell runs as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import zip_longest
from typing import Self

CELL_CHARACTERS = 32_767
MAX_DIGITS = 15
LINE_CHARACTERS, LINE_POINTS, MAX_ROW_POINTS = 56, 15, 409
DAY_ZERO = date(1899, 12, 30)
PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.(\d+))?", re.ASCII)

# A leading apostrophe stops a spreadsheet from running a cell as a formula. A cell that already has one gets another,
# so that importing can always remove exactly one.
FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
# xlsx escapes what XML cannot hold in the form _x000D_, so an underscore that starts such text is escaped too.
NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.I)


class TypedCell(str):
    """A cell's text and its numeric value, so that a workbook stores it as a number or a date."""

    value: float
    """A date or a time is Excel's count of days."""
    number_format: str

    def __new__(cls, text: str, value: float, number_format: str = "General") -> Self:
        cell = super().__new__(cls, text)
        cell.value, cell.number_format = value, number_format
        return cell

    def __getnewargs__(self) -> tuple[str, float, str]:  # type: ignore[override]
        return str(self), self.value, self.number_format


def typed(text: str) -> str:
    """A `TypedCell` if a spreadsheet would show the text unchanged as a number or date; otherwise the text."""
    if (number := PLAIN_NUMBER.fullmatch(text)) and len(text) <= MAX_DIGITS:
        return TypedCell(text, float(text), f"0.{'0' * len(number[1])}" if number[1] else "0")
    with suppress(ValueError):
        if (day := date.fromisoformat(text)).isoformat() == text and day.year > 1900:
            return TypedCell(text, (day - DAY_ZERO).days, "yyyy-mm-dd")
    return text


def write_csv(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    guarded = (["'" + cell if _looks_like_formula(cell) else cell for cell in row] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(guarded)
    return text.getvalue().encode("utf-8-sig")  # without the BOM, Excel assumes the system's own encoding


def _looks_like_formula(cell: str) -> bool:
    return bool(FORMULA.match(cell)) and not (isinstance(cell, TypedCell) and PLAIN_NUMBER.fullmatch(cell))


def split_for_cells(text: str) -> list[str]:
    """Split text into parts that each fit in a cell."""
    if len(_escaped(text).encode("utf-16-le")) // 2 <= CELL_CHARACTERS:
        return [text]
    return split_for_cells(text[: len(text) // 2]) + split_for_cells(text[len(text) // 2 :])


def with_continuation_columns(grid: list[list[str]]) -> list[list[str]]:
    """Spread text that is too long for a cell over extra "(continued)" columns."""
    columns: list[list[str]] = []
    for name, *cells in zip(*grid, strict=True):
        first, *rest = list(zip_longest(*map(split_for_cells, cells), fillvalue="")) or [()]
        columns += [[name, *first], *([f"{name} (continued)", *parts] for parts in rest)]
    return [list(row) for row in zip(*columns, strict=True)]


def write_xlsx(sheets: Mapping[str, Sequence[Sequence[str]]]) -> bytes:
    from openpyxl import Workbook  # slow to import, and most commands never need it
    from openpyxl.styles import DEFAULT_FONT, Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.properties import PageSetupProperties

    book, wrapped = Workbook(), Alignment(wrap_text=True, vertical="top")
    book.remove(book.worksheets[0])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes, sheet.print_title_rows, sheet.print_options.gridLines = "A2", "1:1", True
        sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
        sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        for row, texts in enumerate(rows, 1):  # LibreOffice does not fit a row to its wrapped text
            if (lines := max(map(_line_count, texts), default=1)) > 1:
                sheet.row_dimensions[row].height = min(MAX_ROW_POINTS, LINE_POINTS * lines)
        for column, texts in enumerate(zip(*rows, strict=True), 1):
            sheet.column_dimensions[get_column_letter(column)].width = min(LINE_CHARACTERS, max(map(len, texts))) + 4
            for row, text in enumerate(texts, 1):
                cell = sheet.cell(row, column)
                cell.alignment = wrapped
                if isinstance(text, TypedCell):
                    cell.value, cell.number_format = text.value, text.number_format
                else:
                    cell.value, cell.number_format = _escaped(text) or None, "@"
                    cell.data_type = "s" if text else cell.data_type
            sheet.cell(1, column).font = Font(name=DEFAULT_FONT.name, size=DEFAULT_FONT.size, bold=True)
    book.save(file := io.BytesIO())
    return file.getvalue()


def _line_count(text: str) -> int:
    return sum(len(line) // LINE_CHARACTERS + 1 for line in text.split("\n"))


def _escaped(text: str) -> str:
    return NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
