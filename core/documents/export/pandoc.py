"""Converts Markdown to Word or typst with pandoc, which is sandboxed and loads no URL or path that a model wrote."""

import io
import json
import subprocess
from collections.abc import Collection, Mapping
from itertools import groupby
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Pt, RGBColor

from ...errors import BadInput, StudioError
from ...text.figures import split_at
from ...text.markdown import Marks, picture_path

SECONDS = 120
MARKDOWN = "gfm+hard_line_breaks+implicit_figures-tex_math_dollars-tex_math_gfm-yaml_metadata_block-emoji-alerts"
LINK_SCHEMES = ("http://", "https://", "mailto:")
MISSING = (
    "Word and PDF need the 'export' extra. Run `make install`, or `pip install -r requirements-export.txt`. "
    "Markdown and HTML work without it."
)
HEADING_SIZES = {"Heading 1": 20, "Heading 2": 14, "Heading 3": 12}
FONT = "Arial"
HEADING_COLOUR = RGBColor(0x1F, 0x22, 0x33)
MAX_PICTURE_WIDTH = Cm(14)
TABLE_BORDERS = "".join(
    f'<w:{side} w:val="single" w:sz="4" w:color="C8CAD4"/>' for side in ("top", "bottom", "insideH")
)


def converted(markdown: str, marks: Marks, format_: str, *options: str) -> bytes:
    """Converts to `format_`, highlighting `marks.figures`. An image that is not in `marks.pictures` stays text."""
    tree = json.loads(_pandoc(markdown.encode(), "--from", MARKDOWN, "--to", "json"))
    tree["blocks"] = _highlighted(_sanitised(tree["blocks"], marks.pictures), marks.figures)
    return _pandoc(
        json.dumps(tree).encode(), "--from", "json", "--to", format_, "--syntax-highlighting", "none", *options
    )


def _pandoc(stdin: bytes, *options: str) -> bytes:
    try:
        import pypandoc
    except ImportError:
        raise StudioError(MISSING) from None
    command = [pypandoc.get_pandoc_path(), "--sandbox", "--output", "-", *options]
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise StudioError(f"The result was not converted within {SECONDS} seconds. Export it as Markdown.") from None
    if done.returncode:
        raise StudioError(f"pandoc could not convert the result: {done.stderr.decode(errors='replace')[-300:]}")
    return done.stdout


def _sanitised(node: Any, pictures: Mapping[str, str]) -> Any:
    match node:
        case {"t": "Image", "c": [attributes, label, [address, _]]}:
            if path := picture_path(address, pictures):
                return {"t": "Image", "c": [attributes, _sanitised(label, {}), [pictures[path], ""]]}
            return _span([_word("!["), *_sanitised(label, {}), _word(f"]({address})")])
        case {"t": "Link", "c": [_, label, [address, _]]} if not address.lower().startswith(LINK_SCHEMES):
            return _span(_sanitised(label, pictures))
        case {"t": "RawInline", "c": [_, text]}:
            return {"t": "LineBreak"} if text.replace(" ", "") in ("<br>", "<br/>") else _word(text)
        case {"t": "RawBlock", "c": [_, text]}:
            return {"t": "Para", "c": [_word(text)]}
        case dict():
            return {key: _sanitised(value, pictures) for key, value in node.items()}
        case list():
            return [_sanitised(item, pictures) for item in node]
    return node


def _highlighted(node: Any, figures: Collection[str]) -> Any:
    if not figures or not isinstance(node, dict | list):
        return node
    if isinstance(node, dict):
        return {key: _highlighted(value, figures) for key, value in node.items()}
    items = []
    for is_text, run in groupby(node, lambda item: isinstance(item, dict) and item.get("t") in ("Str", "Space")):
        if is_text:  # a figure may span several words
            pieces = split_at("".join(item.get("c", " ") for item in run), figures)
            items += [_span([_word(text)], "mark") if at % 2 else _word(text) for at, text in enumerate(pieces) if text]
        else:
            items += [_highlighted(item, figures) for item in run]
    return items


def _word(text: str) -> dict[str, Any]:
    return {"t": "Str", "c": " ".join(text.split("\n"))}


def _span(inlines: list[Any], *classes: str) -> dict[str, Any]:
    return {"t": "Span", "c": [["", classes, []], inlines]}


def as_word(markdown: str, marks: Marks, title: str, template: bytes | None = None) -> bytes:
    """A `template` gives its styles, page setup, header and footer, and none of its body."""
    document = _on_template(markdown, marks, template) if template is not None else _plain(markdown, marks)
    document.core_properties.title = title
    _style_objects(document)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def open_template(template: bytes) -> Document:
    try:
        return docx.Document(io.BytesIO(template))
    except (BadZipFile, KeyError, ValueError, SyntaxError):
        raise BadInput("The template is not a Word file. Open it in Word, and save it as .docx.") from None


def _on_template(markdown: str, marks: Marks, template: bytes) -> Document:
    firm = open_template(template)
    # pandoc's text refers to styles of its own, which the template lacks.
    ids = {style.style_id for style in firm.styles}
    firm.styles.element.extend([style.element for style in _plain("", Marks()).styles if style.style_id not in ids])
    with TemporaryDirectory() as folder:
        firm.save(path := f"{folder}/template.docx")
        return docx.Document(io.BytesIO(converted(markdown, marks, "docx", "--reference-doc", path)))


def _plain(markdown: str, marks: Marks) -> Document:
    document = docx.Document(io.BytesIO(converted(markdown, marks, "docx")))
    for style in document.styles:
        if style.name == "Normal" or style.name.startswith("Heading "):
            for theme_fonts in style.element.xpath("w:rPr/w:rFonts"):
                theme_fonts.getparent().remove(theme_fonts)
            style.font.name = FONT
        if style.name in HEADING_SIZES:
            style.font.size, style.font.bold, style.font.color.rgb = Pt(HEADING_SIZES[style.name]), True, HEADING_COLOUR
    document.styles["Normal"].font.size = Pt(10.5)
    return document


def _style_objects(document: Document) -> None:
    """pandoc's tables have no borders, and its pictures fill the page's width."""
    for table in document.tables:
        table.autofit = True
        properties = table._tbl.tblPr
        properties.xpath("w:tblW")[0].addnext(parse_xml(f"<w:tblBorders {nsdecls('w')}>{TABLE_BORDERS}</w:tblBorders>"))
        for run in (run for cell in table.rows[0].cells for paragraph in cell.paragraphs for run in paragraph.runs):
            run.bold = True
    for picture in document.inline_shapes:
        if picture.width > MAX_PICTURE_WIDTH:
            picture.width, picture.height = MAX_PICTURE_WIDTH, round(picture.height * MAX_PICTURE_WIDTH / picture.width)
    for name in ("Captioned Figure", "Image Caption"):
        document.styles[name].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    document.styles["Captioned Figure"].paragraph_format.space_before = Pt(14)
