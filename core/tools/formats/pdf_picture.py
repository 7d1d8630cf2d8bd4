"""One page of a PDF, as a person sees it."""

import io

import pypdfium2

from ...errors import BadInput

LONGEST_SIDE = 1400


def drawn(pdf: bytes, number: int) -> tuple[bytes, int]:
    """As a PNG file, with the number of pages."""
    try:
        document = pypdfium2.PdfDocument(pdf)
        document.init_forms()
        page = document[min(number, len(document)) - 1]
        page.render(LONGEST_SIDE / max(page.get_size())).to_pil().save(picture := io.BytesIO(), "png")
    except (pypdfium2.PdfiumError, ValueError, ZeroDivisionError):
        raise BadInput("This PDF is broken or locked, so it cannot be shown. You can still download it.") from None
    return picture.getvalue(), len(document)
