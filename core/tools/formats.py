"""The text of PDF, Word, Excel and PowerPoint files. This runs in the process that `reader` starts."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import BadInput
from .sections import cite, place_name, suffix

MAX_TEXT_CHARACTERS = 50_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_RATIO = 100
HARMLESS_BYTES = 10_000_000
"""Below this, a file may unpack to any multiple of its size."""

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""How an Office file begins if it is encrypted, or from before 2007."""


def text_of(name: str, data: bytes) -> str:
    kind = suffix(name)
    if kind == ".pdf":
        return _pdf(name, data)
    _check_archive(name, data)
    if kind == ".docx":
        return _word(data)
    return _marked(name, _slides(data) if kind == ".pptx" else _sheets(name, data))


def swollen(name: str) -> BadInput:
    return BadInput(
        f"'{name}' unpacks to far more than its size, beyond the limit for an attachment. "
        "Save the part that matters as a new file, and attach that."
    )


def _check_archive(name: str, data: bytes) -> None:
    if data.startswith(COMPOUND_FILE):
        raise BadInput(
            f"'{name}' is locked with a password, or is in an old Office format. "
            f"Save a copy as {suffix(name)} without a password, and attach that."
        )
    # zipfile never gives more than the size that a member declares, so the sum can be trusted.
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > min(max(len(data) * MAX_RATIO, HARMLESS_BYTES), MAX_UNPACKED_BYTES):
        raise swollen(name)


def _marked(name: str, parts: Iterable[tuple[str, str]]) -> str:
    pieces, size = [], 0
    for place, text in parts:
        if (size := size + len(text)) > MAX_TEXT_CHARACTERS:
            raise swollen(name)
        if text.strip():
            # Indented, a line of the document cannot pass for the start of another page.
            body = f"\n{text.strip()}".replace(f"\n[{name}, ", f"\n [{name}, ")
            pieces.append(cite(name, place) + body)
    return "\n\n".join(pieces)


def _pdf(name: str, data: bytes) -> str:
    import pypdfium2  # type: ignore[import-untyped]

    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise BadInput(f"'{name}' is locked with a password. Save a copy without it, and attach that.") from None
        raise
    pictures: list[int] = []

    def pages() -> Iterator[tuple[str, str]]:
        for number, page in enumerate(document, 1):
            # PDFium marks a hyphen that only breaks a word over two lines.
            text = re.sub("[\x02\ufffe\r]", "", page.get_textpage().get_text_range())
            if not text.strip() and any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])):
                pictures.append(number)
            page.close()
            yield f"p. {number}", text

    with document:
        text = _marked(name, pages())
    if not text:
        raise BadInput(
            f"'{name}' has no text, so it is probably scanned. Run text recognition (OCR) on it, and attach the result."
        )
    if pictures:
        return f"(These pages are scanned or only pictures, and were not read: {str(pictures)[1:-1]}.)\n\n{text}"
    return text


def _word(data: bytes) -> str:
    from markitdown import StreamInfo
    from markitdown.converters import DocxConverter

    converter = DocxConverter()  # type: ignore[no-untyped-call]
    converted = converter.convert(
        io.BytesIO(data), StreamInfo(), escape_underscores=False, escape_asterisks=False, table_infer_header=True
    )
    return _without_pictures(converted.markdown)


def _slides(data: bytes) -> Iterator[tuple[str, str]]:
    from markitdown import StreamInfo
    from markitdown.converters import PptxConverter

    converter = PptxConverter()  # type: ignore[no-untyped-call]
    text = converter.convert(io.BytesIO(data), StreamInfo()).markdown
    _, *parts = re.split(r"<!-- Slide number: (\d+) -->", _without_pictures(text).replace("\v", "\n"))
    return zip((f"slide {number}" for number in parts[::2]), parts[1::2], strict=True)


def _without_pictures(markdown: str) -> str:
    return re.sub(r"!\[([^\]\n]*)\]\([^)\n]*\)", lambda found: f"(picture: {found[1]})" if found[1] else "", markdown)


def _sheets(name: str, data: bytes) -> Iterator[tuple[str, str]]:
    """Each sheet as CSV, with no guess at which row is the header."""
    import openpyxl

    results, formulas = (
        openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=only) for only in (True, False)
    )
    has_formulas = _has_formulas(data)
    for sheet, written in zip(results.worksheets, formulas.worksheets, strict=True):
        out = io.StringIO()
        writer = csv.writer(out, lineterminator="\n")
        for cells in _rows(sheet, written if has_formulas else None):
            writer.writerow(cells)
            if out.tell() > MAX_TEXT_CHARACTERS:
                raise swollen(name)
        hidden = "(This sheet is hidden.)\n" if sheet.sheet_state != "visible" and out.tell() else ""
        yield place_name(sheet.title), hidden + out.getvalue()


def _has_formulas(data: bytes) -> bool:
    """Formulas cost a second pass, and most large workbooks have none."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return any(re.search(rb"[<:]f[ >]", archive.read(part)) for part in archive.namelist() if "sheets/" in part)


def _rows(sheet: Any, formulas: Any) -> Iterator[list[str]]:
    # Some programs record a wrong size, which would cut the sheet short or pad it with millions of cells.
    sheet.reset_dimensions()
    if formulas:
        formulas.reset_dimensions()
    written = formulas.iter_rows(values_only=True) if formulas else iter(())
    for row in sheet.iter_rows():
        cells = [_shown(cell.value, cell.number_format or "") for cell in row]
        # A workbook that a program wrote holds formulas without their results.
        for column, value in enumerate(next(written, ())):
            if not cells[column] and isinstance(value, str) and row[column].data_type == "n":
                cells[column] = value
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield cells


def _shown(value: object, number_format: str) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in re.sub(r'"[^"]*"|\\.', "", number_format):
            return f"{value * 100:.15g}%"
        if re.fullmatch("00+", number_format) and value == int(value):
            return f"{int(value):0{len(number_format)}}"
        return f"{value:.15g}" if isinstance(value, float) else str(value)
    return "" if value is None else str(value).strip()
