"""Excel 97 workbooks."""

import dataclasses
import io
from collections.abc import Iterator
from typing import Any

import xlrd
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from ...gaps import Gap, not_read
from ..formats import parts_of
from ..limits import Source
from ..text_marks import Look, Part, Run, comment, join_runs
from .number_formats import format_cell
from .package import COMPOUND_FILE, locked
from .sheets import Merge, Sheet, sheet_part

VERT_ALIGN = {1: Look.RAISED, 2: Look.LOWERED}
PICTURE_SIGNATURES = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff\xe0\x00\x10JFIF")


def read(source: Source) -> Iterator[Part]:
    # Many systems export a web page, a text or a newer workbook under this name, and Excel opens them all.
    if not source.data.startswith((COMPOUND_FILE, b"\x09\x00", b"\x09\x02", b"\x09\x04", b"\x09\x08")):
        kind = ".xlsx" if source.data.startswith(b"PK") else ".html" if b"<table" in source.data.lower() else ".csv"
        parts = parts_of(dataclasses.replace(source, name=source.name + kind))
        yield from ((place or "sheet", text) for place, text in parts)
        return
    try:
        book = xlrd.open_workbook(
            file_contents=source.data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        raise locked(source.name) if "encrypted" in str(error) else error from None
    # xlrd skips pictures, so their sheet is unknown.
    pictures = [not_read(Gap.PICTURE)] * sum(map(source.data.count, PICTURE_SIGNATURES))
    for found in book.sheets():
        sheet = Sheet(
            found.name,
            hidden=bool(found.visibility),
            rows=((row, [_text(found, row, at) for at in range(found.row_len(row))]) for row in range(found.nrows)),
            hidden_rows={row for row, info in found.rowinfo_map.items() if info.hidden},
            hidden_columns={column for column, info in found.colinfo_map.items() if info.hidden},
            merges=[Merge(range(top, bottom), range(left, right)) for top, bottom, left, right in found.merged_cells],
            comments={cell: comment(note.author, note.text) for cell, note in found.cell_note_map.items()},
            drawings=pictures if found.number == 0 else [],
        )
        yield sheet_part(source.name, sheet)


def _text(sheet: Any, row: int, column: int) -> str:
    book, cell = sheet.book, sheet.cell(row, column)
    if runs := sheet.rich_text_runlist_map.get((row, column)):
        starts = {0: Look.PLAIN} | {
            at: VERT_ALIGN.get(book.font_list[font].escapement, Look.PLAIN) for at, font in runs
        }
        ends = [*list(starts)[1:], None]
        return join_runs(Run(cell.value[at:end], look) for (at, look), end in zip(starts.items(), ends, strict=True))
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    known = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    code = (known and known.format_str) or "General"
    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_900_000:
        return format_cell(
            from_excel(cell.value, MAC_EPOCH if book.datemode else WINDOWS_EPOCH, is_timedelta_format(code)), code
        )
    return format_cell(bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value, code)
