"""Reads a batch's table: CSV with any separator or xlsx, perhaps with title rows above the header."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..design.fields import column_name, field_name
from ..design.files.notation import unfenced
from ..documents import shown_workbook
from ..errors import BadInput
from ..tables import writing
from ..tables.reading import (
    Line,
    find_header,
    is_workbook,
    read_csv,
    refuse_large,
    refuse_stray_cell,
    rows_below,
    trimmed,
)
from ..text.strings import count, decode, one_line
from ..warnings import StudioWarning, WarningCode, encoding_warnings


@dataclass(frozen=True)
class BatchTable:
    name: str
    columns: list[str]
    rows: list[Line]
    """Each has a cell for every column."""
    warnings: Sequence[StudioWarning]
    """Warnings about everything that was ignored."""

    def column_for(self, name: str) -> int | None:
        exact, loose = (
            [at for at, column in enumerate(self.columns) if plain(column) == plain(name)]
            for plain in (field_name, column_name)
        )
        found = exact or loose
        if found[1:]:
            raise BadInput(f"{self.name} has two columns called '{name}'. Rename or remove one.")
        return found[0] if found else None


@dataclass(frozen=True)
class ExpectedColumns:
    """Expected column names, normalised by `column_name`."""

    required: set[str]
    optional: set[str]

    def matches(self, cells: Sequence[str]) -> tuple[int, int]:
        names = set(map(column_name, cells))
        return len(names & self.required), len(names & self.optional)


def read(name: str, data: bytes, required: Collection[str], optional: Collection[str]) -> BatchTable:
    refuse_large(name, data)
    expected = ExpectedColumns(set(map(column_name, required)), set(map(column_name, optional)))
    if is_workbook(name, data):
        lines, warnings = _best_sheet(name, data, expected)
    else:
        texts, warnings = read_csv(name, unfenced(decode(data)), expected.matches), encoding_warnings(name, data)
        lines = [(number, list(map(writing.typed, cells))) for number, cells in texts]
    top, header = find_header(lines, expected.matches)
    header = trimmed(header)
    rows = rows_below(lines, (top, header))
    if not rows:
        raise BadInput(
            f"{name} has no row below its header. Add one for each run. {' '.join(map(str, warnings))}".strip()
        )
    taken = {number for number, _ in lines}
    for number, cells in rows:
        if number - 1 not in taken and expected.required and expected.matches(cells) >= expected.matches(header):
            raise BadInput(f"{name}: both row {top} and row {number} could be the header. Remove one of them.")
        refuse_stray_cell(name, (number, cells), len(header))
    filled = [(number, (cells + [""] * len(header))[: len(header)]) for number, cells in rows]
    if above := sum(number < top for number in taken):
        warnings.insert(0, WarningCode.TITLE_ROWS.of(rows=count(above, "row")))
    if repeated := sorted(taken - {number for number, _ in rows} - set(range(top + 1))):
        warnings.append(WarningCode.REPEATED_HEADER.of(numbers=one_line(", ".join(map(str, repeated)))))
    return BatchTable(name, [column.strip() for column in header], filled, warnings)


def _best_sheet(name: str, data: bytes, expected: ExpectedColumns) -> tuple[list[Line], list[StudioWarning]]:
    """Returns the best-matching sheet's lines, and warnings about hidden content and other sheets that match."""
    tables = (book := shown_workbook.read(name, data)).sheets
    scores = {title: expected.matches(find_header(lines, expected.matches)[1]) for title, lines in tables.items()}
    best = [title for title, score in scores.items() if score == max(scores.values())]
    if best[1:] and any(scores[best[0]]):
        raise BadInput(f"{name}: both '{best[0]}' and '{best[1]}' could be the table. Keep one of these sheets.")
    others = [
        WarningCode.OTHER_SHEET.of(sheet=one_line(title))
        for title in scores
        if any(scores[title]) and title not in best
    ]
    return tables[best[0]] if best else [], [*others, *book.warnings(best[:1])]
