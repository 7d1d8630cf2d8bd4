"""Excel workbooks. openpyxl streams the cells; what is hidden, merged or drawn is read from the XML directly."""

import datetime
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import repeat
from typing import Any

import openpyxl
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import coordinate_to_tuple, range_boundaries

from ...gaps import Gap, not_read
from ..limits import Source
from ..text_marks import Look, Part, Run, comment, join_runs, remark
from .drawings import chart_title, graphic
from .number_formats import format_cell
from .package import ON, Package, all_text, value
from .sheets import Merge, Sheet, sheet_part

NO_RESULT = re.compile(rb"f>\s*(?:<(?:\w+:)?v\s*/>|<(?:\w+:)?v></(?:\w+:)?v>)?\s*</(?:\w+:)?c>")
ZERO_RESULT = re.compile(rb"f>\s*<(?:\w+:)?v>0<")
ZEROS = (0, datetime.time(), datetime.timedelta())
VERT_ALIGN = {"superscript": Look.RAISED, "subscript": Look.LOWERED}
THREAD_PREFACE = re.compile(r"\A\[Threaded comment\].*?\nComment:", re.DOTALL)
MAX_COLUMNS = 16_384


def read(source: Source) -> Iterator[Part]:
    package = Package(source)
    main = package.related("", "officeDocument")
    book = package.xml(main)
    # Libraries that write formulas cannot evaluate them. They save no result, or a zero and ask Excel to recalculate.
    zero_is_unknown = value(book, "calcPr", attribute="fullCalcOnLoad") in ON
    workbook = cache(lambda results: _opened(source, results))
    worksheets = {sheet.title: sheet for sheet in workbook(True).worksheets}
    for entry in book.findall("sheets/sheet"):
        title, path = entry.get("name", ""), package.target(main, entry.get("r:id"))
        xml = package.data(path)
        sheet = replace(
            _layout(entry, xml),
            comments=dict(_comments(package, path)),
            drawings=[*_drawings(package, path), *(not_read(Gap.OBJECT) for _ in _tags(xml, b"oleObject"))],
            keeps_empty_rows=bool(NO_RESULT.search(xml) or (zero_is_unknown and ZERO_RESULT.search(xml))),
        )
        if title in worksheets:
            # Formulas cost a second pass, so it is made only where a result is missing.
            formulas = workbook(False)[title] if sheet.keeps_empty_rows else None
            sheet.rows = enumerate(_rows(worksheets[title], formulas, zero_is_unknown))
        yield sheet_part(source.name, sheet)


def layouts(source: Source) -> dict[str, Sheet]:
    """Each sheet's hidden rows, hidden columns and merges, by title. Cells are not read."""
    package = Package(source)
    main = package.related("", "officeDocument")
    entries = package.xml(main).findall("sheets/sheet")
    sheets = (_layout(entry, package.data(package.target(main, entry.get("r:id")))) for entry in entries)
    return {sheet.title: sheet for sheet in sheets}


def _layout(entry: Any, xml: bytes) -> Sheet:
    return Sheet(
        entry.get("name", ""),
        hidden=entry.get("state", "visible") != "visible",
        hidden_rows={int(row.get("r", 0)) - 1 for row in _tags(xml, b"row", only_hidden=True)},
        hidden_columns={at for columns in _tags(xml, b"col", only_hidden=True) for at in _span(columns)},
        merges=_merges(xml),
    )


def _opened(source: Source, results: bool) -> Any:
    book = openpyxl.load_workbook(io.BytesIO(source.data), read_only=True, data_only=results, rich_text=True)
    for sheet in book.worksheets:
        # Some programs record a wrong size, which would cut the sheet short or pad it with millions of cells.
        sheet.reset_dimensions()
    return book


def _rows(results: Any, formulas: Any, zero_is_unknown: bool) -> Iterator[list[str]]:
    for row, written in zip(results.iter_rows(), formulas.iter_rows() if formulas else repeat(()), strict=False):
        cells = [_text(cell) if cell.value is not None else "" for cell in row]
        for column, cell in enumerate(written):
            # A formula whose result is an empty string has the string type instead.
            is_missing = row[column].value is None and row[column].data_type == "n"
            if cell.data_type == "f" and (is_missing or (zero_is_unknown and row[column].value in ZEROS)):
                cells[column] = cell.value if isinstance(cell.value, str) else getattr(cell.value, "text", "")
        yield cells


def _text(cell: Any) -> str:
    if isinstance(cell.value, CellRichText):
        return join_runs(Run(str(run), _look(getattr(run, "font", None))) for run in cell.value).strip()
    text = format_cell(cell.value, cell.number_format or "General")
    return remark("struck out", text) if cell.font.strike else text


def _look(font: Any) -> Look:
    return Look.PLAIN if font is None else Look.STRUCK if font.strike else VERT_ALIGN.get(font.vertAlign, Look.PLAIN)


def _tags(xml: bytes, name: bytes, only_hidden: bool = False) -> Iterator[dict[str, str]]:
    """The attributes of each such element. Parsing a large sheet a second time would double the wait."""
    condition = rb"""(?=[^>]*\b(?:hidden=["'][1t]|ht=["']0["']))""" if only_hidden else b""
    for attributes in re.findall(rb"%s(?<=[<:]%s)\s%s([^>]*)>" % (name, name, condition), xml):
        yield dict(re.findall(r"""(\w+)=["']([^"']*)""", attributes.decode()))


def _span(columns: dict[str, str]) -> range:
    return range(int(columns["min"]) - 1, min(int(columns["max"]), MAX_COLUMNS))


def _merges(xml: bytes) -> list[Merge]:
    return [_merge(merge["ref"]) for merge in _tags(xml, b"mergeCell")]


def _merge(reference: str) -> Merge:
    left, top, right, bottom = (side or 1 for side in range_boundaries(reference))
    return Merge(range(top - 1, bottom), range(left - 1, right))


def _comments(package: Package, path: str) -> Iterator[tuple[tuple[int, int], str]]:
    comments = package.xml(package.related(path, "comments"))
    authors = {str(at): author.text or "" for at, author in enumerate(comments.iter("author"))}
    for entry in comments.iter("comment"):
        row, column = coordinate_to_tuple(entry.get("ref", "A1").partition(":")[0])
        author = authors.get(entry.get("authorId", ""), "")
        # A thread's author is only an id here.
        yield (
            (row - 1, column - 1),
            comment("" if author.startswith("tc=") else author, THREAD_PREFACE.sub("", all_text(entry))),
        )


def _drawings(package: Package, sheet_path: str) -> Iterator[str]:
    path = package.related(sheet_path, "drawing")
    for anchor in package.xml(path):
        if (chart := anchor.find(".//chart")) is not None:
            # Its figures are in the cells.
            yield not_read(Gap.CHART, chart_title(package.xml(package.target(path, chart.get("r:id")))))
        else:
            yield graphic(package, path, anchor)
        yield remark("text box", " ".join(map(all_text, anchor.iter("p"))))
