"""The table of a batch, as people save it: CSV or xlsx, with any separator, and perhaps a title above its header."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..design import sheets
from ..design.fields import column_name, field_name
from ..design.files import OLD_OR_LOCKED_WORKBOOK, ZIP
from ..design.tables import ROWS_ABOVE_HEADER
from ..errors import BadInput
from ..text import count, one_line
from . import shown_workbook
from .records import refuse_large, text_of


@dataclass(frozen=True)
class BatchTable:
    name: str
    columns: list[str]
    rows: list[sheets.Line]
    """Each has a cell for every column."""
    warnings: Sequence[str]
    """On all that is left out."""

    def column_for(self, name: str) -> int | None:
        exact, marked = (
            [at for at, column in enumerate(self.columns) if plain(column) == plain(name)]
            for plain in (field_name, column_name)
        )
        found = exact or marked
        if found[1:]:
            raise BadInput(f"{self.name} has two columns called '{name}'. Rename or remove one.")
        return found[0] if found else None


@dataclass(frozen=True)
class Wanted:
    """The names of columns, as `column_name` gives them."""

    required: set[str]
    optional: set[str]

    def matches(self, cells: Sequence[str]) -> tuple[int, int]:
        names = set(map(column_name, cells))
        return len(names & self.required), len(names & self.optional)


def read(name: str, data: bytes, required: Collection[str], optional: Collection[str]) -> BatchTable:
    refuse_large(name, data)
    wanted = Wanted(set(map(column_name, required)), set(map(column_name, optional)))
    if data.startswith(OLD_OR_LOCKED_WORKBOOK):
        raise BadInput(f"{name} is in Excel's old format, or has a password. Save it as .xlsx, without one.")
    if data.startswith(ZIP):
        lines, warnings = _best_sheet(name, data, wanted)
    else:
        texts, warnings = _csv_lines(name, text_of(name, data), wanted), []
        lines = [(number, list(map(sheets.typed, cells))) for number, cells in texts]
    top, header = _header(lines, wanted)
    header = header[: _width(header)]
    rows = [line for line in lines if line[0] > top and not sheets.repeats_header(line[1], header)]
    if not rows:
        raise BadInput(f"{name} has no row below its header. Add one for each run. {' '.join(warnings)}".strip())
    taken = {number for number, _ in lines}
    for number, cells in rows:
        if number - 1 not in taken and wanted.required and wanted.matches(cells) >= wanted.matches(header):
            raise BadInput(f"{name}: both row {top} and row {number} could be the header. Remove one of them.")
        if _width(cells) > len(header):
            raise BadInput(
                f"{name}, row {number}: '{one_line(cells[_width(cells) - 1], 40)}' is in a column that has no header. "
                "Move it, or in a CSV file put quotes around a cell that holds the separator."
            )
    filled = [(number, (cells + [""] * len(header))[: len(header)]) for number, cells in rows]
    if above := sum(number < top for number in taken):
        warnings.insert(0, f"Taken for a title, and left out: {count(above, 'row')} above the header.")
    if repeated := sorted(taken - {number for number, _ in rows} - set(range(top + 1))):
        warnings.append(f"Taken for the header again, and left out: row {one_line(', '.join(map(str, repeated)))}.")
    return BatchTable(name, [column.strip() for column in header], filled, warnings)


def _best_sheet(name: str, data: bytes, wanted: Wanted) -> tuple[list[sheets.Line], list[str]]:
    """Its lines, and warnings on what is hidden, and on the other sheets that have a column that is wanted."""
    tables = (book := shown_workbook.read(name, data)).sheets
    scores = {title: wanted.matches(_header(lines, wanted)[1]) for title, lines in tables.items()}
    best = [title for title, score in scores.items() if score == max(scores.values())]
    if best[1:] and any(scores[best[0]]):
        raise BadInput(f"{name}: both '{best[0]}' and '{best[1]}' could be the table. Keep one of these sheets.")
    others = [
        f"The sheet '{one_line(title)}' is left out. To run its rows too, put all rows on one sheet."
        for title in scores
        if any(scores[title]) and title not in best
    ]
    return tables[best[0]] if best else [], [*others, *book.warnings(best[:1])]


def _csv_lines(name: str, text: str, wanted: Wanted) -> list[sheets.Line]:
    def fit(separator: str) -> tuple[object, ...]:
        lines = sheets.at_most_rows(name, sheets.read_csv(name, text, separator, strict=False))
        top, header = _header(lines, wanted)
        below, width = [cells for number, cells in lines if number > top], _width(header)
        is_even = all(_width(cells) <= width for cells in below)
        is_full = 2 * sum(len(cells) >= width for cells in below) >= len(below) > 0
        return wanted.matches(header), is_even, is_full, width

    return list(sheets.read_csv(name, text, max(sheets.SEPARATORS, key=fit)))


def _header(lines: Sequence[sheets.Line], wanted: Wanted) -> sheets.Line:
    """A row that only goes on with the table above it is no header, unless it names a column that is required."""
    top = lines[:ROWS_ABOVE_HEADER]
    widest = max((_width(cells) for _, cells in top), default=0)
    openings = [
        (number, cells)
        for (before, above), (number, cells) in pairwise([(0, []), *top])
        if number > before + 1 or _width(cells) > _width(above) or wanted.matches(cells)[0]
    ]

    def fit(line: sheets.Line) -> tuple[object, ...]:
        required, optional = wanted.matches(line[1])
        return required, optional, _width(line[1]) == widest

    return max(openings, key=fit, default=(0, []))


def _width(cells: Sequence[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)
