"""PDF pages that are scans. OCR takes seconds for each, so it is spared those that only carry photos."""

from typing import Any

from pypdfium2 import raw

from ..gaps import OCR_MARK, Gap, not_read
from . import ocr
from .layout import Piece
from .limits import Source
from .pdf_drawing import Drawing

SCAN_SHARE = 0.2
STAMP_LETTERS = 600
"""A scan may carry this much real text, as a stamp or a page number. A searchable one carries more."""
PREVIEW_SIDE = 500
PAPER = 140
"""The darkest grey that still counts as paper, of 255."""


def picture_share(page: Any, drawing: Drawing) -> float:
    width, height = page.get_size()
    return float(sum(box.area for box in drawing.pictures) / (width * height))


def may_be_scan(page: Any, drawing: Drawing, printed: list[Piece]) -> bool:
    if not printed:
        return bool(drawing.pictures) or drawing.has_figure
    if not drawing.pictures or sum(len(piece.text) for piece in printed) > STAMP_LETTERS:
        return False
    return picture_share(page, drawing) > SCAN_SHARE


def scanned_text(source: Source, page: Any, has_text: bool) -> str:
    """What OCR finds beside the real text, or a mark that says why the page was not read. Empty for a mere picture."""
    if has_text:
        for text in list(page.get_objects([raw.FPDF_PAGEOBJ_TEXT])):
            raw.FPDFPageObj_SetIsActive(text.raw, False)
        if not _is_ink_on_paper(_rendered(page, PREVIEW_SIDE)):
            return ""
    if reason := ocr.obstacle(source):
        return not_read(Gap.PAGE, reason=reason)
    if found := ocr.text_in(_rendered(page, ocr.LONGEST_SIDE)):
        return f"{OCR_MARK}\n{found}"
    return "" if has_text else not_read(Gap.PAGE, reason=ocr.NOTHING_FOUND)


def _rendered(page: Any, side: int) -> Any:
    return page.render(scale=side / max(page.get_size()), draw_annots=False, may_draw_forms=False).to_pil()


def _is_ink_on_paper(picture: Any) -> bool:
    """Mostly light, with little that is dark, and not blank. Small print is only grey at this size."""
    grey = picture.convert("L")
    darkest, lightest = grey.getextrema()
    return bool(lightest - darkest > 40 and sum(grey.histogram()[PAPER:]) > 0.7 * grey.width * grey.height)
