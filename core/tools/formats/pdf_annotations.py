"""What lies on top of a PDF page: the values of a form's fields, and comments."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

from pypdfium2 import raw

from ..gaps import Gap, not_read
from .layout import Box, Piece
from .notation import check_box, comment, remark

NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
CHOICES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
MEDIA = (raw.FPDF_ANNOT_FILEATTACHMENT, raw.FPDF_ANNOT_SOUND, raw.FPDF_ANNOT_MOVIE, raw.FPDF_ANNOT_RICHMEDIA)


def annotations(page: Any, form: Any, quarters: int, printed: list[Piece]) -> Iterator[Piece]:
    for at in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        handle = raw.FPDFPage_GetAnnot(page.raw, at)
        kind, outline = raw.FPDFAnnot_GetSubtype(handle), raw.FS_RECTF()
        if kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP) and not raw.FPDFAnnot_GetFlags(handle) & NOT_SHOWN:
            raw.FPDFAnnot_GetRect(handle, outline)
            (left, right), (bottom, top) = sorted((outline.left, outline.right)), sorted((outline.bottom, outline.top))
            box = Box(left, bottom, right, top).turned(quarters)
            is_field = kind == raw.FPDF_ANNOT_WIDGET
            if text := _field(form, handle, box, printed) if is_field else _comment(kind, handle, box, page, quarters):
                yield Piece(text, box, alone=not is_field and kind != raw.FPDF_ANNOT_FREETEXT)
        raw.FPDFPage_CloseAnnot(handle)


def _field(form: Any, handle: Any, box: Box, printed: list[Piece]) -> str:
    if not form:
        # Programs that merge PDFs often keep the fields and drop the form that lists them.
        return " ".join(_string(raw.FPDFAnnot_GetStringValue, handle, b"V").split())
    kind = raw.FPDFAnnot_GetFormFieldType(form, handle)
    if kind == raw.FPDF_FORMFIELD_PUSHBUTTON:
        return ""
    if kind == raw.FPDF_FORMFIELD_SIGNATURE:
        return not_read(Gap.OBJECT, "signature field")
    if kind in CHOICES:
        value = check_box(raw.FPDFAnnot_IsChecked(form, handle))
    else:
        value = " ".join((_chosen(form, handle) or _string(raw.FPDFAnnot_GetFormFieldValue, form, handle)).split())
    if any(piece.box.is_level_with(box) and (kind in CHOICES or piece.box.left < box.left) for piece in printed):
        return value or "(left empty)"
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, handle)
    return value and f"{value} {remark('field', name or _string(raw.FPDFAnnot_GetFormFieldName, form, handle))}"


def _chosen(form: Any, handle: Any) -> str:
    """A list shows an option's label, while its value may be a code."""
    options = range(raw.FPDFAnnot_GetOptionCount(form, handle))
    chosen = (at for at in options if raw.FPDFAnnot_IsOptionSelected(form, handle, at))
    return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, handle, at) for at in chosen)


def _comment(kind: int, handle: Any, box: Box, page: Any, quarters: int) -> str:
    text = _string(raw.FPDFAnnot_GetStringValue, handle, b"Contents")
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return " ".join(text.split())
    if kind in MEDIA:
        return not_read(Gap.OBJECT, text)
    if kind in (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_INK):
        return not_read(Gap.PICTURE, text)
    said = comment(_string(raw.FPDFAnnot_GetStringValue, handle, b"T"), text)
    if kind == raw.FPDF_ANNOT_STRIKEOUT:
        return f"{remark('struck out', page.get_textpage().get_text_bounded(*box.turned(-quarters)))} {said}".strip()
    return said


def _string(getter: Callable[..., int], *arguments: object) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")
