"""Reads untidy tables: any separator, empty rows, a title above the header, or a repeated header."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, time
from itertools import islice, pairwise, zip_longest
from typing import Any, TypeVar

from ..errors import BadInput
from ..text.strings import fold, one_line
from .writing import ESCAPE, FORMULA, TypedCell

Row = TypeVar("Row")
Line = tuple[int, list[str]]
"""A row that is not blank, and its number as a spreadsheet shows it."""
Match = Callable[[Sequence[str]], tuple[int, ...]]
"""Scores a row as the header that a caller looks for. The first number counts the columns that it requires."""

SEPARATORS = ",;\t|"
ZIP = b"PK\x03\x04"
OLD_OR_LOCKED_WORKBOOK = b"\xd0\xcf\x11\xe0"
ROWS_ABOVE_HEADER = 20
SHEET_ROWS = 1_048_576
MAX_ROWS = 10_000
MAX_COLUMNS = 500
MAX_BYTES = 5_000_000
MAX_UNPACKED_BYTES = 4 * MAX_BYTES

# One cell may be as long as its file.
csv.field_size_limit(2**31 - 1)


def refuse_large(name: str, data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise BadInput(f"{name} is larger than the limit of 5 MB. Split it.")


def is_workbook(name: str, data: bytes) -> bool:
    """Raises `BadInput` for a workbook that cannot be read."""
    if data.startswith(OLD_OR_LOCKED_WORKBOOK):
        raise BadInput(f"{name} is in Excel's old format, or has a password. Save it as .xlsx, without one.")
    return data.startswith(ZIP)


def csv_rows(text: str, separator: str = ",") -> Iterator[list[str]]:
    """The raw rows, without limits or validation."""
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator)


def read_csv(name: str, text: str, match: Match) -> list[Line]:
    return _at_most_rows(name, _csv_lines(name, text, find_separator(text, match), strict=True))


def find_separator(text: str, match: Match | None = None) -> str:
    """The separator that gives the best header, and then the most rows of the header's width."""

    def score(separator: str) -> tuple[object, ...]:
        lines = list(islice(_csv_lines("", text, separator, strict=False), MAX_ROWS))
        top, header = find_header(lines, match)
        below, width = [cells for number, cells in lines if number > top], _width(header)
        too_wide = sum(_width(cells) > width for cells in below)
        is_full = 2 * sum(len(cells) >= width for cells in below) >= len(below)
        is_table = width > 1 and is_full and 2 * too_wide <= len(below)
        # Decimal commas also split the data rows evenly, but not the header.
        alike = sum(len(cells) == len(header) for _, cells in lines) if is_table else 0
        return match(header) if match else (), alike, not too_wide, is_full, width

    return max(SEPARATORS, key=score)


def find_header(lines: Sequence[Line], match: Match | None = None) -> Line:
    """The best match among the first rows. Without `match`, the first row that is mostly filled."""
    top = lines[:ROWS_ABOVE_HEADER]
    if match is None:
        filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in top]
        return next((line for line, cells in zip(top, filled, strict=True) if cells > max(filled) / 2), (0, []))
    # A row that only continues the table above it is no header, unless it names a required column.
    candidates = [
        (number, cells)
        for (before, above), (number, cells) in pairwise([(0, []), *top])
        if number > before + 1 or _width(cells) > _width(above) or match(cells)[0]
    ]
    widest = max((_width(cells) for _, cells in top), default=0)
    return max(candidates, key=lambda line: (match(line[1]), _width(line[1]) == widest), default=(0, []))


def rows_below(lines: Iterable[Line], header: Line) -> list[Line]:
    """The data rows, without header repeats from pasted tables. In a single column, a repeat may be data."""
    top, names = header
    has_several = sum(bool(name.strip()) for name in names) > 1

    def is_repeat(cells: Sequence[str]) -> bool:
        return has_several and all(fold(one) == fold(name) for one, name in zip_longest(cells, names, fillvalue=""))

    return [(number, cells) for number, cells in lines if number > top and not is_repeat(cells)]


def trimmed(cells: list[str]) -> list[str]:
    """Drop trailing empty cells."""
    return cells[: _width(cells)]


def refuse_stray_cell(name: str, line: Line, columns: int) -> None:
    if stray := trimmed(line[1])[columns:]:
        raise BadInput(stray_cell_error(name, line[0], stray[-1], "a column that has no header"))


def stray_cell_error(name: str, row: int, cell: str, column: str) -> str:
    return (
        f"{name}, row {row}: '{one_line(cell, 40)}' is in {column}. "
        "Move it, or in a CSV file put quotes around a cell that contains the separator."
    )


def read_xlsx(name: str, data: bytes, value_of: Callable[[Any], object] | None = None) -> dict[str, list[Line]]:
    """Each sheet's rows. A formula is read as the text that was typed, unless `value_of` reads the saved cells."""
    from openpyxl import load_workbook

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
            raise BadInput(f"{name} unpacks to more than the limit of 20 MB. Copy the tables into a new workbook.")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=bool(value_of))
            rows = _at_most_rows(name, _filled_rows(book, value_of))
    except BadInput:
        raise
    except Exception:  # a damaged workbook fails in zipfile, zlib, the XML parser or openpyxl, each in its own ways
        raise BadInput(f"{name} cannot be read as a workbook. Save it again as .xlsx or CSV.") from None
    # Limiting the file's size is not enough: many cells can share one long text, which is stored only once.
    if sum(len(str(cell)) for *_, row in rows for cell in row if cell) > MAX_BYTES:
        raise BadInput(f"{name} holds more text than the limit of 5 MB. Split it, or move long texts into attachments.")
    sheets: dict[str, list[Line]] = {}
    for title, number, row in rows:
        cells = [_text(cell) for cell in row]
        if "".join(cells).strip():
            sheets.setdefault(title, []).append((number, cells))
    return sheets


def _at_most_rows(place: str, rows: Iterable[Row]) -> list[Row]:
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


def _csv_lines(name: str, text: str, separator: str, *, strict: bool) -> Iterator[Line]:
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


def _text(cell: object) -> str:
    if isinstance(cell, TypedCell):
        return cell
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else ESCAPE.sub(lambda found: chr(int(found[1], 16)), str(cell))


def _width(cells: Sequence[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)
