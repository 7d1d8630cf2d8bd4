"""OpenDocument workbooks. They store each cell as it is shown, and write equal neighbours once, with a count."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ..limits import Source
from ..text_marks import Part
from .odt import SHAPES, OpenDocument
from .package import Package, within
from .sheets import Merge, Sheet, sheet_part

MAX_COLUMNS = 16_384
MAX_ROWS = 1_048_576


def read(source: Source) -> Iterator[Part]:
    document = OpenDocument(Package(source))
    (book,) = document.content.findall("body/spreadsheet")
    for table in book.findall("table"):
        yield sheet_part(source.name, _sheet(document, table))


def _sheet(document: OpenDocument, table: Element) -> Sheet:
    sheet = Sheet(table.get("name", ""), hidden=document.styles.setting(table, "display") == "false")
    for column, numbers in _repeated(within(table, "table-column"), "columns", MAX_COLUMNS):
        sheet.hidden_columns.update(numbers if _is_hidden(column) else ())
    sheet.drawings = [document.shape(shape) for shape in table.findall("shapes/*")]
    rows = []
    for row, numbers in _repeated(within(table, "table-row"), "rows", MAX_ROWS):
        if cells := _cells(document, row, numbers.start, sheet):
            rows.append((numbers, cells))
            sheet.hidden_rows.update(numbers if _is_hidden(row) else ())
    sheet.rows = ((number, list(cells)) for numbers, cells in rows for number in numbers)
    return sheet


def _cells(document: OpenDocument, row: Element, number: int, sheet: Sheet) -> list[str]:
    """Returns a row's values, and adds its merges, comments and drawings to `sheet`."""
    cells: list[str] = []
    for cell, columns in _repeated(iter(row), "columns", MAX_COLUMNS):
        down, across = (int(cell.get(f"number-{kind}-spanned", 1)) for kind in ("rows", "columns"))
        if down * across > 1:
            sheet.merges.append(Merge(range(number, number + down), range(columns.start, columns.start + across)))
        for child in list(cell):
            if child.tag == "annotation":
                sheet.comments[number, columns.start] = document.comment(child)
            elif child.tag in SHAPES:
                sheet.drawings.append(document.shape(child))
                cell.remove(child)
        if text := _text(document, cell):
            cells += [""] * (columns.start - len(cells)) + [text] * len(columns)
            sheet.keeps_empty_rows |= text.startswith("=") and "formula" in cell.attrib
    return cells


def _text(document: OpenDocument, cell: Element) -> str:
    if date := cell.get("date-value"):
        return date.replace("T", " ").removesuffix(" 00:00:00")
    if cell.find("p") is not None:
        return document.flat(cell)
    # A program that writes a workbook may leave out how a value is shown, or a formula's result.
    formula = re.sub(r"^\w+:|\[\.|\]|(?<=:)\.", "", cell.get("formula", ""))
    return cell.get("value") or cell.get("boolean-value") or cell.get("string-value", formula)


def _repeated(elements: Iterator[Element], kind: str, limit: int) -> Iterator[tuple[Element, range]]:
    start = 0
    for element in elements:
        end = min(start + int(element.get(f"number-{kind}-repeated", 1)), limit)
        yield element, range(start, end)
        start = end


def _is_hidden(element: Element) -> bool:
    return element.get("visibility", "visible") != "visible"
