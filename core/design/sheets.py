"""Rows of text as CSV and xlsx, written so that a spreadsheet takes no cell for a formula."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from itertools import islice, zip_longest
from typing import Any, Self, TypeVar

from ..errors import BadInput
from ..text import fold
from .team_file import MAX_BYTES, refuse_large

Row = TypeVar("Row")
Line = tuple[int, list[str]]
"""A row that is not blank, and its number as a spreadsheet shows it."""

SEPARATORS = ",;\t|"
CELL_CHARACTERS = 32_767
SHEET_ROWS = 1_048_576
MAX_ROWS = 10_000
MAX_COLUMNS = 500
MAX_UNPACKED_BYTES = 4 * MAX_BYTES
MOST_DIGITS = 15
DAY_ZERO = date(1899, 12, 30)
PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.(\d+))?", re.ASCII)

# A leading apostrophe stops a spreadsheet from running a cell as a formula. A cell that already has one gets another,
# so that importing can always remove exactly one.
FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
# xlsx escapes what XML cannot hold in the form _x000D_, so an underscore that starts such text is escaped too.
NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.I)


class TypedCell(str):
    """A cell's text, with the number that it stands for, so that a workbook gets a number or a date back."""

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
    """A text that a spreadsheet would show unchanged as a number or a date becomes that. Any other stays text."""
    if (number := PLAIN_NUMBER.fullmatch(text)) and len(text) <= MOST_DIGITS:
        return TypedCell(text, float(text), f"0.{'0' * len(number[1])}" if number[1] else "0")
    with suppress(ValueError):
        if (day := date.fromisoformat(text)).isoformat() == text and day.year > 1900:
            return TypedCell(text, (day - DAY_ZERO).days, "yyyy-mm-dd")
    return text


def write_csv(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    guarded = (["'" + cell if _could_run(cell) else cell for cell in row] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(guarded)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel assumes the system's own encoding


def _could_run(cell: str) -> bool:
    return bool(FORMULA.match(cell)) and not (isinstance(cell, TypedCell) and PLAIN_NUMBER.fullmatch(cell))


def read_csv(name: str, text: str, separator: str, *, strict: bool = True) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    number = 0
    try:
        for number, row in enumerate(reader, 1):
            if "".join(row).strip():
                if "".join(row[MAX_COLUMNS:]).strip() and strict:
                    raise BadInput(f"{name}, row {number}: the limit is {MAX_COLUMNS} columns. Check its separators.")
                del row[MAX_COLUMNS:]
                yield number, [cell[1:] if cell[:1] == "'" and FORMULA.match(cell, 1) else cell for cell in row]
    except csv.Error:
        raise BadInput(
            f'{name}, row {number + 1}: a quotation mark is out of place. Close it, or write it as "" inside quotes.'
        ) from None


def split_for_cells(text: str) -> list[str]:
    """Text in as many parts as it takes for each to fit a cell."""
    if len(_escaped(text).encode("utf-16-le")) // 2 <= CELL_CHARACTERS:
        return [text]
    return split_for_cells(text[: len(text) // 2]) + split_for_cells(text[len(text) // 2 :])


def with_continuation_columns(grid: list[list[str]]) -> list[list[str]]:
    """Text that is too long for a cell goes on in further columns."""
    columns: list[list[str]] = []
    for name, *cells in zip(*grid, strict=True):
        first, *rest = list(zip_longest(*map(split_for_cells, cells), fillvalue="")) or [()]
        columns += [[name, *first], *([f"{name} (continued)", *parts] for parts in rest)]
    return [list(row) for row in zip(*columns, strict=True)]


def write_xlsx(sheets: Mapping[str, Sequence[Sequence[str]]]) -> bytes:
    from openpyxl import Workbook  # slow to import, and most commands never need it
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book, wrapped = Workbook(), Alignment(wrap_text=True, vertical="top")
    book.remove(book.worksheets[0])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for column, texts in enumerate(zip(*rows, strict=True), 1):
            sheet.column_dimensions[get_column_letter(column)].width = min(60, max(map(len, texts)) + 4)
            for row, text in enumerate(texts, 1):
                cell = sheet.cell(row, column)
                cell.alignment = wrapped
                if isinstance(text, TypedCell):
                    cell.value, cell.number_format = text.value, text.number_format
                else:
                    cell.value, cell.number_format = _escaped(text) or None, "@"
                    cell.data_type = "s" if text else cell.data_type
            sheet.cell(1, column).font = Font(bold=True)
    book.save(file := io.BytesIO())
    return file.getvalue()


def read_xlsx(name: str, data: bytes, value_of: Callable[[Any], object] | None = None) -> dict[str, list[Line]]:
    """Each sheet's rows. A formula is read as the text that was typed, unless `value_of` reads the saved cells."""
    from openpyxl import load_workbook

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
            raise BadInput(f"{name} unpacks to more than the limit of 20 MB. Copy the tables into a new workbook.")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=bool(value_of))
            rows = at_most_rows(name, _filled_rows(book, value_of))
    except BadInput:
        raise
    except Exception:  # a damaged workbook fails in zipfile, zlib, the XML parser or openpyxl, each in its own ways
        raise BadInput(f"{name} cannot be read as a workbook. Save it again as .xlsx or CSV.") from None
    # The file's size is not limit enough: many cells can share one long text, which it holds only once.
    refuse_large(sum(len(str(cell)) for *_, row in rows for cell in row if cell))
    sheets: dict[str, list[Line]] = {}
    for title, number, row in rows:
        cells = [_text(cell) for cell in row]
        if "".join(cells).strip():
            sheets.setdefault(title, []).append((number, cells))
    return sheets


def at_most_rows(place: str, rows: Iterable[Row]) -> list[Row]:
    kept = list(islice(rows, MAX_ROWS + 1))
    if len(kept) > MAX_ROWS:
        raise BadInput(
            f"{place} has more than {MAX_ROWS:,} rows, which is the limit. Split it, or remove what is not needed."
        )
    return kept


def _filled_rows(book: Any, value_of: Callable[[Any], object] | None) -> Iterator[tuple[str, int, Sequence[object]]]:
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs record a wrong size, and rows past it would be lost
        for number, cells in enumerate(islice(sheet.iter_rows(values_only=not value_of), SHEET_ROWS), 1):
            row = list(map(value_of, cells)) if value_of else cells
            if any(row[MAX_COLUMNS:]):
                raise BadInput(
                    f"Sheet '{sheet.title}', row {number}: the limit is {MAX_COLUMNS} columns. Clear the rest."
                )
            if row.count(None) < len(row):
                yield sheet.title, number, row[:MAX_COLUMNS]


def _escaped(text: str) -> str:
    return NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _text(cell: object) -> str:
    if isinstance(cell, TypedCell):
        return cell
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else ESCAPE.sub(lambda found: chr(int(found[1], 16)), str(cell))


def repeats_header(cells: Sequence[str], header: Sequence[str]) -> bool:
    """As it does where tables were pasted together. A single cell that equals its header may be a value."""
    return sum(bool(name.strip()) for name in header) > 1 and all(
        fold(one) == fold(other) for one, other in zip_longest(cells, header, fillvalue="")
    )
