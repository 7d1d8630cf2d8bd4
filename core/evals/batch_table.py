"""The table of a batch, as people save it: CSV or xlsx, with any separator, and perhaps a title above its header."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..design import sheets
from ..design.fields import field_name
from ..design.files import OLD_OR_LOCKED_WORKBOOK, ZIP
from ..design.tables import ROWS_ABOVE_HEADER
from ..errors import BadInput
from ..text import one_line
from .records import refuse_large, text_of


@dataclass(frozen=True)
class BatchTable:
    name: str
    columns: list[str]
    rows: list[sheets.Line]
    """Each has a cell for every column."""

    def column_for(self, name: str) -> int | None:
        found = [at for at, column in enumerate(self.columns) if field_name(column) == field_name(name)]
        if found[1:]:
            raise BadInput(f"{self.name} has two columns called '{name}'. Rename or remove one.")
        return found[0] if found else None


def read(name: str, data: bytes, wanted: Collection[str]) -> BatchTable:
    """The header is the first row with the most of the `wanted` names, or else the first that is as wide as any."""
    refuse_large(name, data)
    names = set(map(field_name, wanted))
    if data.startswith(OLD_OR_LOCKED_WORKBOOK):
        raise BadInput(f"{name} is in Excel's old format, or has a password. Save it as .xlsx, without one.")
    lines = _best_sheet(name, data, names) if data.startswith(ZIP) else _csv_lines(name, text_of(name, data), names)
    top, header = _header(lines, names)
    header = header[: _width(header)]
    if not (rows := [line for line in lines if line[0] > top and line[1][: _width(line[1])] != header]):
        raise BadInput(f"{name} has no row below its header. Add one for each run.")
    for number, cells in rows:
        if _width(cells) > len(header):
            raise BadInput(
                f"{name}, row {number}: '{one_line(cells[_width(cells) - 1], 40)}' is in a column that has no header. "
                "Move it, or in a CSV file put quotes around a cell that holds the separator."
            )
    filled = [(number, (cells + [""] * len(header))[: len(header)]) for number, cells in rows]
    return BatchTable(name, [column.strip() for column in header], filled)


def _best_sheet(name: str, data: bytes, names: set[str]) -> list[sheets.Line]:
    tables = sheets.read_xlsx(name, data, values=True)
    scores = {title: _matches(_header(lines, names)[1], names) for title, lines in tables.items()}
    best = [title for title, score in scores.items() if score == max(scores.values())]
    if best[1:] and scores[best[0]]:
        raise BadInput(f"{name}: both '{best[0]}' and '{best[1]}' could be the table. Keep one of these sheets.")
    return tables[best[0]] if best else []


def _csv_lines(name: str, text: str, names: set[str]) -> list[sheets.Line]:
    def fit(separator: str) -> tuple[int, bool, int]:
        lines = sheets.at_most_rows(name, sheets.read_csv(name, text, separator, strict=False))
        top, header = _header(lines, names)
        is_even = all(_width(cells) <= _width(header) for number, cells in lines if number > top)
        return _matches(header, names), is_even, _width(header)

    return list(sheets.read_csv(name, text, max(sheets.SEPARATORS, key=fit)))


def _header(lines: Sequence[sheets.Line], names: set[str]) -> sheets.Line:
    top = lines[:ROWS_ABOVE_HEADER]
    if any(_matches(cells, names) for _, cells in top):
        return max(top, key=lambda line: _matches(line[1], names))
    return max(top, key=lambda line: sum(bool(cell.strip()) for cell in line[1]), default=(0, []))


def _matches(cells: Sequence[str], names: set[str]) -> int:
    return len(names.intersection(map(field_name, cells)))


def _width(cells: Sequence[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)
