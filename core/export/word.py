"""A result as a Word file."""

import io

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Pt, RGBColor

from ..markdown import Marks
from .pandoc import converted

HEADINGS = {"Heading 1": 20, "Heading 2": 14, "Heading 3": 12}
FONT = "Arial"
INK = RGBColor(0x1F, 0x22, 0x33)
WIDEST_PICTURE = Cm(14)
RULES = "".join(f'<w:{side} w:val="single" w:sz="4" w:color="C8CAD4"/>' for side in ("top", "bottom", "insideH"))


def as_word(markdown: str, marks: Marks, title: str) -> bytes:
    document = docx.Document(io.BytesIO(converted(markdown, marks, "docx")))
    document.core_properties.title = title
    _style(document)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def _style(document: Document) -> None:
    """pandoc's own look has no rules in tables, and pictures as wide as the page."""
    for style in document.styles:
        if style.name == "Normal" or style.name.startswith("Heading "):
            for theme_fonts in style.element.xpath("w:rPr/w:rFonts"):
                theme_fonts.getparent().remove(theme_fonts)
            style.font.name = FONT
        if style.name in HEADINGS:
            style.font.size, style.font.bold, style.font.color.rgb = Pt(HEADINGS[style.name]), True, INK
    document.styles["Normal"].font.size = Pt(10.5)
    for table in document.tables:
        table.autofit = True
        properties = table._tbl.tblPr
        properties.xpath("w:tblW")[0].addnext(parse_xml(f"<w:tblBorders {nsdecls('w')}>{RULES}</w:tblBorders>"))
        for run in (run for cell in table.rows[0].cells for paragraph in cell.paragraphs for run in paragraph.runs):
            run.bold = True
    for picture in document.inline_shapes:
        if picture.width > WIDEST_PICTURE:
            picture.width, picture.height = WIDEST_PICTURE, round(picture.height * WIDEST_PICTURE / picture.width)
    for name in ("Captioned Figure", "Image Caption"):
        document.styles[name].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    document.styles["Captioned Figure"].paragraph_format.space_before = Pt(14)
