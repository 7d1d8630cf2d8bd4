"""PDF, page by page: its text, tables, form values and comments, and OCR for a page that is a scan."""

import io
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from typing import Any

import pypdfium2
from pypdfium2 import raw

from ...errors import BadInput
from ...text.quotes import find_quote
from ..file_types import RenderedPage
from ..gaps import GAP_MARK, OCR_MARK, Gap, not_read
from . import ocr
from .layout import MAX_CELL, Box, Piece, bounding_box, insert, lines, rows_of
from .limits import Source
from .overleaf import with_header
from .pdf_annotations import Annotations
from .pdf_graphics import MAX_RULES, Drawing, drawing_of, grids, with_tables
from .pdf_layers import SCAN_SHARE, Layer, is_ink_on_paper, layers_of, without
from .pdf_text import PageText
from .reading_order import in_reading_order
from .text_marks import HIDDEN, Part, blocks, remark

FULL_PAGE_SHARE = 0.7
MIN_PICTURE_SIDE = 16
"""In points. Smaller ones are bullets and rules."""
MAX_PICTURE_MARKS = 20
MIN_HIGHLIGHTED_WORDS = 3
GARBLED_CHARACTER = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
MAX_STAMP_LETTERS = 600
"""A scan may carry this much real text, as a stamp or a page number. A searchable one carries more."""
PREVIEW_SIDE = 500
MAX_SIDE = 1400


def read(source: Source) -> Iterator[Part]:
    with _opened(source) as document:
        document.init_forms()
        has_text, reason, text = False, "", ""
        for number in range(len(document)):
            text = with_header(text, _page_text(source, document, number))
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
    upright = drawing_of(page)
    layers = layers_of(page, upright)
    main = next((layer for layer in layers if not layer.is_hidden), Layer(0, is_hidden=False))
    drawing, notes = upright.turned(main.quarters), Annotations(page, document.formenv, main.quarters)
    found = grids(drawing.rules)

    def pieces_of(layer: Layer, field_borders: Iterable[Box] = ()) -> list[Piece] | None:
        """As they lie once the layer is upright. None if its font has no Unicode mapping, and gives only codes."""
        with without(text for other, texts in layers.items() if other != layer for text in texts):
            text = PageText(page, layer.quarters)
        if len(GARBLED_CHARACTER.findall(text.text)) > len(text.text) / 5:
            return None
        rules = upright.turned(layer.quarters).rules
        borders = (border for grid in (found if layer == main else grids(rules)) for border in grid.borders)
        return text.pieces([*borders, *field_borders], rules[:MAX_RULES])

    others = [
        piece for layer in layers if layer != main for piece in _beside(main, layer, pieces_of(layer) or [], upright)
    ]
    read = pieces_of(main, notes.field_borders())
    is_garbled, printed = read is None, read or []
    pieces = list(printed)
    for piece in (*others, *notes.pieces(printed)):
        insert(pieces, piece)
    scanned = scanned_text(source, page, bool(printed)) if is_garbled or may_be_scan(page, drawing, printed) else ""
    # A scan that covers only part of the page may be a figure with more than words, so it keeps its picture marker.
    for box in (
        [] if scanned and (not printed or picture_share(page, drawing) > FULL_PAGE_SHARE) else _pictures(drawing)
    ):
        insert(pieces, Piece(not_read(Gap.PICTURE), box, alone=True))
    page.close()
    return blocks([lines(in_reading_order(with_tables(pieces, found))), scanned], "\n")


def _beside(main: Layer, layer: Layer, pieces: list[Piece], upright: Drawing) -> list[Piece]:
    """Another layer's pieces, placed among the main one's. Turned prose, or a turned table, is laid out by itself."""
    if layer.is_hidden:
        pieces = [piece._replace(text=remark(HIDDEN, piece.text)) for piece in pieces]
    tabled = with_tables(pieces, grids(upright.turned(layer.quarters).rules))
    are_labels = all(len(row) == 1 and len(row[0].text) <= MAX_CELL for row in rows_of(tabled))
    if layer.quarters != main.quarters and not are_labels:
        pieces = [Piece(lines(in_reading_order(tabled)), bounding_box(one.box for one in tabled), alone=True)]
    return [piece._replace(box=piece.box.turned(main.quarters - layer.quarters)) for piece in pieces]


def _pictures(drawing: Drawing) -> list[Box]:
    boxes = [box for box in drawing.pictures if min(box.height, box.width) >= MIN_PICTURE_SIDE]
    if drawing.has_figure:
        boxes.append(bounding_box(drawing.shapes))
    return boxes if len(boxes) <= MAX_PICTURE_MARKS else [bounding_box(boxes)]


def picture_share(page: Any, drawing: Drawing) -> float:
    width, height = page.get_size()
    return float(sum(box.area for box in drawing.pictures) / (width * height))


def may_be_scan(page: Any, drawing: Drawing, printed: list[Piece]) -> bool:
    if not printed:
        return bool(drawing.pictures) or drawing.has_figure
    if not drawing.pictures or sum(len(piece.text) for piece in printed) > MAX_STAMP_LETTERS:
        return False
    return picture_share(page, drawing) > SCAN_SHARE


def scanned_text(source: Source, page: Any, has_text: bool) -> str:
    """The OCR text, or a marker that says why there is none. Empty for a text page with photos, as OCR is slow."""
    if has_text:
        for text in list(page.get_objects([raw.FPDF_PAGEOBJ_TEXT])):
            raw.FPDFPageObj_SetIsActive(text.raw, False)
        if not is_ink_on_paper(_rendered(page, PREVIEW_SIDE)):
            return ""
    if reason := ocr.why_unavailable(source):
        return not_read(Gap.PAGE, reason=reason)
    if found := ocr.text_in(_rendered(page, ocr.MAX_SIDE)):
        return f"{OCR_MARK}\n{found}"
    return "" if has_text else not_read(Gap.PAGE, reason=ocr.NOTHING_FOUND)


def _rendered(page: Any, side: int) -> Any:
    return page.render(scale=side / max(page.get_size()), draw_annots=False, may_draw_forms=False).to_pil()


def render_page(pdf: bytes, number: int, quote: str) -> RenderedPage:
    try:
        document = pypdfium2.PdfDocument(pdf)
        document.init_forms()
        page = document[min(number, len(document)) - 1]
        bitmap = page.render(MAX_SIDE / max(page.get_size()))
        bitmap.to_pil().save(picture := io.BytesIO(), "png")
        boxes = list(_boxes_of(quote, page, bitmap)) if quote else []
    except (pypdfium2.PdfiumError, ValueError, ZeroDivisionError):
        raise BadInput("This PDF is broken or locked, so it cannot be shown. You can still download it.") from None
    return RenderedPage(b64encode(picture.getvalue()).decode(), len(document), boxes)


def _boxes_of(quote: str, page: Any, bitmap: Any) -> Iterator[tuple[float, float, float, float]]:
    """The quote may go on overleaf, or be drawn in another order than it is read, so its opening has to do."""
    text_page, words = page.get_textpage(), quote.split()
    text = "".join(chr(raw.FPDFText_GetUnicode(text_page, at)) for at in range(text_page.count_chars()))
    lengths = range(len(words), min(len(words), MIN_HIGHLIGHTED_WORDS) - 1, -max(1, len(words) // 12))
    if span := next(filter(None, (find_quote(" ".join(words[:length]), text) for length in lengths)), None):
        place = bitmap.get_posconv(page)
        for number in range(text_page.count_rects(span[0], span[1] - span[0])):
            left, bottom, right, top = text_page.get_rect(number)
            (x0, x1), (y0, y1) = map(
                sorted, zip(place.to_bitmap(left, top), place.to_bitmap(right, bottom), strict=True)
            )
            yield x0 / bitmap.width, y0 / bitmap.height, (x1 - x0) / bitmap.width, (y1 - y0) / bitmap.height
