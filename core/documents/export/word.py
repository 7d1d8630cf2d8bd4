"""Exports a result as a Word file, plain or on a firm's template."""

import io
from copy import deepcopy
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENTATION, WD_SECTION_START
from docx.enum.table import WD_TABLE_DIRECTION
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Pt, RGBColor
from docx.table import Table
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from ...errors import BadInput
from ...text.markdown import Marks
from .page_layout import PADDING, Page, Stretch, TableLayout, laid_out, layouts_in
from .pandoc import parsed, raw, written

HEADING_SIZES = {"Heading 1": 20, "Heading 2": 14, "Heading 3": 12}
FONT, POINTS = "Arial", 10.5
HEADING_COLOUR = RGBColor(0x1F, 0x22, 0x33)
A4, MARGIN = (Cm(21), Cm(29.7)), Cm(2.3)
MAX_PICTURE_WIDTH = Cm(14)
TABLE_BORDERS = "".join(
    f'<w:{side} w:val="single" w:sz="4" w:color="C8CAD4"/>' for side in ("top", "bottom", "insideH")
)
SECTION_BREAK = raw("openxml", '<w:p><w:pPr><w:spacing w:line="20" w:lineRule="exact"/><w:sectPr/></w:pPr></w:p>')


def as_word(markdown: str, marks: Marks, title: str, template: bytes | None = None) -> bytes:
    """A `template` gives its styles, page setup, header and footer, and none of its body."""
    tree = parsed(markdown, marks)
    reference = _plain(docx.Document(io.BytesIO(written(tree | {"blocks": []}, "docx"))))
    if template is not None:
        plain, reference = reference, open_template(template)
        # pandoc's text refers to styles of its own, which the template lacks.
        ids = {style.style_id for style in reference.styles}
        reference.styles.element.extend([style.element for style in plain.styles if style.style_id not in ids])
    stretches = laid_out(tree["blocks"], _page_of(reference))
    blocks = [block for stretch in stretches for block in (SECTION_BREAK, *stretch.blocks)][1:]
    with TemporaryDirectory() as folder:
        reference.save(path := f"{folder}/reference.docx")
        document = docx.Document(io.BytesIO(written(tree | {"blocks": blocks}, "docx", "--reference-doc", path)))
    document.core_properties.title = title
    _turn_pages(document, stretches)
    for table, layout in zip(document.tables, layouts_in(blocks), strict=True):
        _style_table(table, layout)
    _style_pictures(document)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def open_template(template: bytes) -> Document:
    try:
        return docx.Document(io.BytesIO(template))
    except (BadZipFile, KeyError, ValueError, SyntaxError):
        raise BadInput("The template is not a Word file. Open it in Word, and save it as .docx.") from None


def _plain(document: Document) -> Document:
    for style in document.styles:
        if style.name == "Normal" or style.name.startswith("Heading "):
            for theme_fonts in style.element.xpath("w:rPr/w:rFonts"):
                theme_fonts.getparent().remove(theme_fonts)
            style.font.name = FONT
        if style.name in HEADING_SIZES:
            style.font.size, style.font.bold, style.font.color.rgb = Pt(HEADING_SIZES[style.name]), True, HEADING_COLOUR
            style.font.cs_bold = True
    document.styles["Normal"].font.size = Pt(POINTS)
    return document


def _page_of(document: Document) -> Page:
    """Sets what the page setup leaves open, which Word would choose by the reader's country."""
    section, size = document.sections[-1], document.styles["Normal"].font.size
    section.page_width, section.page_height = width, height = section.page_width or A4[0], section.page_height or A4[1]
    for side in ("left_margin", "right_margin", "top_margin", "bottom_margin", "header_distance", "footer_distance"):
        if getattr(section, side) is None:
            setattr(section, side, MARGIN if side.endswith("margin") else MARGIN // 2)
    section.gutter = section.gutter or Pt(0)
    margins = (section.left_margin or 0) + (section.right_margin or 0)
    return Page((width - margins) / Pt(1), (max(width, height) - margins) / Pt(1), size.pt if size else 11)


def _turn_pages(document: Document, stretches: list[Stretch]) -> None:
    *breaks, last = document.element.xpath("//w:sectPr")
    for empty in breaks:
        empty.getparent().replace(empty, deepcopy(last))
    for at, (section, stretch) in enumerate(zip(document.sections, stretches, strict=False)):
        if stretch.is_turned:
            section.orientation = WD_ORIENTATION.LANDSCAPE
            section.page_width, section.page_height = section.page_height, section.page_width
        if at:
            section.start_type, section.different_first_page_header_footer = WD_SECTION_START.NEW_PAGE, False
            for numbering in section._sectPr.xpath("w:pgNumType"):
                section._sectPr.remove(numbering)


def _style_table(table: Table, layout: TableLayout) -> None:
    """pandoc's tables have no borders, and their widths are those of an upright page."""
    element, namespace = table._tbl, nsdecls("w")
    padding = "".join(
        f'<w:{side} w:w="{round(20 * PADDING * layout.points)}" w:type="dxa"/>' for side in ("left", "right")
    )
    (width,) = element.xpath("w:tblPr/w:tblW")
    element.tblPr.replace(
        width, parse_xml(f'<w:tblW {namespace} w:w="{round(20 * sum(layout.widths))}" w:type="dxa"/>')
    )
    table.autofit = False
    (fixed,) = element.xpath("w:tblPr/w:tblLayout")
    fixed.addprevious(parse_xml(f"<w:tblBorders {namespace}>{TABLE_BORDERS}</w:tblBorders>"))
    fixed.addnext(parse_xml(f"<w:tblCellMar {namespace}>{padding}</w:tblCellMar>"))
    if layout.is_right_to_left:
        table.table_direction = WD_TABLE_DIRECTION.RTL
    for column, points in zip(table.columns, layout.widths, strict=True):
        column.width = Pt(points)
    for run in element.xpath(".//w:r"):
        Run(run, table).font.size = Pt(layout.points)
    for after in element.xpath("following-sibling::*[1][self::w:p][not(w:pPr/w:sectPr)]"):
        Paragraph(after, table).paragraph_format.space_before = Pt(layout.points)
    for run in element.xpath("w:tr[w:trPr/w:tblHeader]//w:r"):
        font = Run(run, table).font
        font.bold = font.cs_bold = True


def _style_pictures(document: Document) -> None:
    """pandoc's pictures fill the page's width."""
    for picture in document.inline_shapes:
        if picture.width > MAX_PICTURE_WIDTH:
            picture.width, picture.height = MAX_PICTURE_WIDTH, round(picture.height * MAX_PICTURE_WIDTH / picture.width)
    for name in ("Captioned Figure", "Image Caption"):
        document.styles[name].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    document.styles["Captioned Figure"].paragraph_format.space_before = Pt(14)
