"""Blobs in memory, and small real documents."""

import hashlib
import io
import zipfile
import zlib
from importlib.util import find_spec
from pathlib import Path

import pytest

from autoagents_studio.core.documents.readers.formats import text_of
from autoagents_studio.core.documents.readers.limits import Allowance, Source, unpacking_limit
from autoagents_studio.core.tools.sandbox import pages

SAVED = Path(__file__).with_name("saved_documents")
needs_ocr = pytest.mark.skipif(not find_spec("rapidocr"), reason="OCR is not installed: pip install '.[ocr]'")
needs_libreoffice = pytest.mark.skipif(bool(pages.missing("a.docx")), reason=pages.missing("a.docx"))


class MemoryBlobs(dict):
    def put(self, data):
        blob = hashlib.sha256(data).hexdigest()
        self[blob] = data
        return blob

    hold = put

    def get(self, blob):
        return self[blob]


def pdf(*pages, locked=False, page_entries=b"", catalog_entries=b""):
    """A page is its text, None for a scanned picture, or bytes for a compressed content stream."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R%s>>" % catalog_entries,
        b"",
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    kids = []
    for page in pages:
        stream = page if isinstance(page, bytes) else zlib.compress(_drawing(page))
        objects.append(b"<</Length %d/Filter/FlateDecode>>\nstream\n%s\nendstream" % (len(stream), stream))
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R%s>>"
            % (len(objects), page_entries)
        )
        kids.append(b"%d 0 R" % len(objects))
    objects[1] = b"<</Type/Pages/Kids[%s]/Count %d>>" % (b" ".join(kids), len(kids))
    lock = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>/ID[<01><01>]" % (b"ab" * 32, b"cd" * 32)
    body, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    size = len(objects) + 1
    trailer = b"trailer\n<</Size %d/Root 1 0 R%s>>\n" % (size, lock if locked else b"")
    return body + b"xref\n0 %d\n%s%sstartxref\n%d\n%%%%EOF\n" % (size, table, trailer, len(body))


def _drawing(text):
    if text is None:
        return b"q 600 0 0 780 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"
    lines = b"".join(b"<%s> Tj T* " % line.encode("cp1252").hex().encode() for line in text.splitlines())
    return b"BT /F 10 Tf 12 TL 40 750 Td %sET" % lines


def docx(*paragraphs):
    """A paragraph that starts with '# ' is a heading."""
    style = '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>'
    body = "".join(
        f"<w:p>{style if text.startswith('# ') else ''}<w:r><w:t>{text.removeprefix('# ')}</w:t></w:r></w:p>"
        for text in paragraphs
    )
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return zipped({"word/document.xml": f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'})


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def xlsx(**sheets):
    """A cell is its value, or a pair of value and number format."""
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells, 1):
                value, number_format = cell if isinstance(cell, tuple) else (cell, None)
                made = sheet.cell(row, column, value)
                made.number_format = number_format or made.number_format
    return _saved(book)


def pptx(*slides):
    """A slide is a pair of title and body."""
    from pptx import Presentation

    deck = Presentation()
    for title, body in slides:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    return _saved(deck)


def _saved(document):
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def read(name, data):
    """The text of a file, without the wait for a process of its own."""
    return text_of(Source(name, data, Allowance(unpacking_limit(len(data)), ocr_until=0)))


def picture(*lines, size=(700, 200), angle=0, kind="PNG"):
    """A line's cells are divided by tabs."""
    from PIL import Image, ImageDraw

    image = Image.new("RGB", size, "white")
    for row, line in enumerate(lines):
        for column, cell in enumerate(line.split("\t")):
            ImageDraw.Draw(image).text((30 + 220 * column, 20 + 50 * row), cell, "black", font_size=28)
    out = io.BytesIO()
    image.rotate(angle, Image.BICUBIC, expand=True, fillcolor="white").save(out, kind)
    return out.getvalue()
