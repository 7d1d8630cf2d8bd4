"""PDF, page by page: its text, tables, form values and comments, and OCR for a page that is a scan."""

import re
from collections.abc import Iterator
from typing import Any

import pypdfium2
from pypdfium2 import raw

from ...errors import BadInput
from ..gaps import GAP_MARK, OCR_MARK, Gap, not_read
from . import ocr
from .layout import Box, Piece, around, insert, lines
from .limits import Source
from .notation import Part, blocks
from .pdf_annotations import annotations
from .pdf_drawing import Drawing, drawing_of
from .pdf_tables import MAX_RULES, grids, with_tables
from .pdf_text import PageText

SCAN_SHARE = 0.2
"""Pictures that cover this much of a page may be a scan, unless they have text on them as a searchable scan has."""
STAMP_LETTERS = 300
SMALLEST_PICTURE = 16
"""In points. Smaller ones are bullets and rules."""
SHAPES_OF_A_DRAWING = 10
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
    drawing = drawing_of(page, text.quarters)
    found = grids(drawing.rules)
    # A font that does not say which letters it draws gives codes that mean nothing.
    garbled = len(NO_LETTER.findall(text.text)) > len(text.text) / 5
    pieces = (
        [] if garbled else text.pieces([border for grid in found for border in grid.borders], drawing.rules[:MAX_RULES])
    )
    is_scan = garbled or _is_scan(page, drawing, pieces)
    for piece in list(annotations(page, document.formenv, text.quarters, pieces)):
        insert(pieces, piece)
    recognised = _recognised(source, page, pieces) if is_scan else ""
    for box in [] if recognised else _pictures(drawing):
        insert(pieces, Piece(not_read(Gap.PICTURE), box, alone=True))
    page.close()
    return blocks([lines(with_tables(pieces, found)), recognised], "\n")


def _is_scan(page: Any, drawing: Drawing, pieces: list[Piece]) -> bool:
    if len(drawing.shapes) >= SHAPES_OF_A_DRAWING and not pieces:
        return True
    if not drawing.pictures:
        return False
    if not pieces:
        return True
    covering = sum(len(piece.text) for piece in pieces if any(box.holds(piece.box) for box in drawing.pictures))
    width, height = page.get_size()
    return bool(sum(box.area for box in drawing.pictures) > SCAN_SHARE * width * height and covering < STAMP_LETTERS)


def _recognised(source: Source, page: Any, known: list[Piece]) -> str:
    """What OCR finds beyond the `known` text. Empty if that is nothing, so that the pictures are marked instead."""
    if reason := ocr.obstacle(source):
        return not_read(Gap.PICTURE if _letters(known) > STAMP_LETTERS else Gap.PAGE, reason=reason)
    for text in list(page.get_objects([raw.FPDF_PAGEOBJ_TEXT])) if known else ():
        raw.FPDFPageObj_SetIsActive(text.raw, False)
    picture = page.render(scale=ocr.LONGEST_SIDE / max(page.get_size()), draw_annots=False, may_draw_forms=False)
    found = ocr.text_in(picture.to_pil())
    if not found:
        return "" if known else not_read(Gap.PAGE, reason=ocr.NOTHING_FOUND)
    # Beside a page of real text, it is a figure, whose words are not all that it shows.
    return blocks([not_read(Gap.PICTURE) * (_letters(known) > STAMP_LETTERS), OCR_MARK, found], "\n")


def _letters(pieces: list[Piece]) -> int:
    return sum(len(piece.text) for piece in pieces)


def _pictures(drawing: Drawing) -> list[Box]:
    boxes = [box for box in drawing.pictures if min(box.height, box.right - box.left) >= SMALLEST_PICTURE]
    if len(drawing.shapes) >= SHAPES_OF_A_DRAWING:
        boxes.append(around(drawing.shapes))
    return boxes if len(boxes) <= MAX_PICTURE_MARKS else [around(boxes)]
