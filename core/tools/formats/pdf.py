"""PDF, page by page: its text, tables, form values and comments, and OCR for a page that is a scan."""

import re
from collections.abc import Iterator
from typing import Any

import pypdfium2
from pypdfium2 import raw

from ...errors import BadInput
from ..gaps import GAP_MARK, Gap, not_read
from .layout import Box, Piece, around, insert, lines
from .limits import Source
from .notation import Part, blocks
from .pdf_annotations import Annotations
from .pdf_drawing import Drawing, drawing_of
from .pdf_scans import may_be_scan, picture_share, scanned_text
from .pdf_tables import MAX_RULES, grids, with_tables
from .pdf_text import PageText

WHOLE_PAGE = 0.7
SMALLEST_PICTURE = 16
"""In points. Smaller ones are bullets and rules."""
MAX_PICTURE_MARKS = 20
NO_LETTER = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def read(source: Source) -> Iterator[Part]:
    with _opened(source) as document:
        document.init_forms()
        has_text, reason = False, ""
        for number in range(len(document)):
            text = _page_text(source, document, number)
            has_text = has_text or bool(GAP_MARK.sub("", text).strip())
            reason = reason or next((why for gap, _, why in GAP_MARK.findall(text) if gap == Gap.PAGE), "")
            if number == 0:
                text = blocks([text, *_embedded(document)], "\n")
            yield f"p. {number + 1}", text
    if not has_text:
        raise BadInput(f"'{source.name}' has no text, so it is probably scanned. {reason}".strip())


def _opened(source: Source) -> Any:
    try:
        return pypdfium2.PdfDocument(source.data)
    except pypdfium2.PdfiumError as error:
        if error.err_code not in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise
        raise BadInput(f"'{source.name}' is locked with a password. Save a copy without it, and attach that.") from None


def _embedded(document: Any) -> Iterator[str]:
    for at in range(document.count_attachments()):
        yield not_read(Gap.FILE, document.get_attachment(at).get_name(), "Save it from the PDF, and attach it.")
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        yield not_read(Gap.OBJECT, "XFA form", "Print the form to a new PDF, and attach that.")


def _page_text(source: Source, document: Any, number: int) -> str:
    try:
        page = document[number]
    except pypdfium2.PdfiumError:
        return not_read(Gap.PAGE, reason="It is damaged.")
    text = PageText(page)
    drawing, notes = drawing_of(page, text.quarters), Annotations(page, document.formenv, text.quarters)
    found = grids(drawing.rules)
    borders = [*(border for grid in found for border in grid.borders), *notes.field_borders()]
    # A font that does not say which letters it draws gives codes that mean nothing.
    is_garbled = len(NO_LETTER.findall(text.text)) > len(text.text) / 5
    printed = [] if is_garbled else text.pieces(borders, drawing.rules[:MAX_RULES])
    pieces = list(printed)
    for piece in notes.pieces(printed):
        insert(pieces, piece)
    scanned = scanned_text(source, page, bool(printed)) if is_garbled or may_be_scan(page, drawing, printed) else ""
    # On part of a page, it may be a figure, whose words are not all that it shows.
    for box in [] if scanned and (not printed or picture_share(page, drawing) > WHOLE_PAGE) else _pictures(drawing):
        insert(pieces, Piece(not_read(Gap.PICTURE), box, alone=True))
    page.close()
    return blocks([lines(with_tables(pieces, found)), scanned], "\n")


def _pictures(drawing: Drawing) -> list[Box]:
    boxes = [box for box in drawing.pictures if min(box.height, box.width) >= SMALLEST_PICTURE]
    if drawing.has_figure:
        boxes.append(around(drawing.shapes))
    return boxes if len(boxes) <= MAX_PICTURE_MARKS else [around(boxes)]
