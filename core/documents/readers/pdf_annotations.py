"""Reads a PDF page's annotations: form field values and comments."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

from pypdfium2 import raw

from ..gaps import Gap, not_read
from .layout import Box, Piece
from .text_marks import check_box, comment, remark

NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
NO_TEXT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
CHOICES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
MEDIA = (raw.FPDF_ANNOT_FILEATTACHMENT, raw.FPDF_ANNOT_SOUND, raw.FPDF_ANNOT_MOVIE, raw.FPDF_ANNOT_RICHMEDIA)


class Annotations:
    def __init__(self, page: Any, form: Any, quarters: int) -> None:
        self._page, self._form, self._quarters = page, form, quarters

    def field_borders(self) -> Iterator[Box]:
        """The left and right edges of form fields. Lines are split there, so that each value follows its label."""
        for kind, _, box in self._visible():
            if kind == raw.FPDF_ANNOT_WIDGET:
                yield from (box._replace(right=box.left), box._replace(left=box.right))

    def pieces(self, printed: list[Piece]) -> Iterator[Piece]:
        for kind, handle, box in self._visible():
            if kind == raw.FPDF_ANNOT_WIDGET:
                text = _field(self._form, handle, box, printed)
            elif kind == raw.FPDF_ANNOT_STRIKEOUT:
                struck = self._page.get_textpage().get_text_bounded(*box.turned(-self._quarters))
                text = f"{remark('struck out', struck)} {_comment(kind, handle)}".strip()
            else:
                text = _comment(kind, handle)
            if text:
                yield Piece(text, box, alone=kind not in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT))

    def _visible(self) -> Iterator[tuple[int, Any, Box]]:
        for at in range(raw.FPDFPage_GetAnnotCount(self._page.raw)):
            handle, outline = raw.FPDFPage_GetAnnot(self._page.raw, at), raw.FS_RECTF()
            kind = raw.FPDFAnnot_GetSubtype(handle)
            if kind not in NO_TEXT and not raw.FPDFAnnot_GetFlags(handle) & NOT_SHOWN:
                raw.FPDFAnnot_GetRect(handle, outline)
                (left, right), (bottom, top) = (
                    sorted((outline.left, outline.right)),
                    sorted((outline.bottom, outline.top)),
                )
                yield kind, handle, Box(left, bottom, right, top).turned(self._quarters)
            raw.FPDFPage_CloseAnnot(handle)


def _field(form: Any, handle: Any, box: Box, printed: list[Piece]) -> str:
    if not form:
        # Programs that merge PDFs often keep the fields and drop the form that lists them.
        value = " ".join(_string(raw.FPDFAnnot_GetStringValue, handle, b"V").split())
        state = _string(raw.FPDFAnnot_GetStringValue, handle, b"AS")
        return check_box(state != "Off") if state else value
    kind = raw.FPDFAnnot_GetFormFieldType(form, handle)
    if kind == raw.FPDF_FORMFIELD_PUSHBUTTON:
        return ""
    if kind == raw.FPDF_FORMFIELD_SIGNATURE:
        return not_read(Gap.OBJECT, "signature field")
    if kind in CHOICES:
        value = check_box(raw.FPDFAnnot_IsChecked(form, handle))
    else:
        value = " ".join(
            (_selected_labels(form, handle) or _string(raw.FPDFAnnot_GetFormFieldValue, form, handle)).split()
        )
    if any(piece.box.is_level_with(box) and (kind in CHOICES or piece.box.left < box.left) for piece in printed):
        return value or "(left empty)"
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, handle)
    return value and f"{value} {remark('field', name or _string(raw.FPDFAnnot_GetFormFieldName, form, handle))}"


def _selected_labels(form: Any, handle: Any) -> str:
    """The labels of a list field's selected options. The field's own value may be only a code."""
    options = range(raw.FPDFAnnot_GetOptionCount(form, handle))
    chosen = (at for at in options if raw.FPDFAnnot_IsOptionSelected(form, handle, at))
    return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, handle, at) for at in chosen)


def _comment(kind: int, handle: Any) -> str:
    text = _string(raw.FPDFAnnot_GetStringValue, handle, b"Contents")
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return " ".join(text.split())
    if kind in MEDIA:
        return not_read(Gap.OBJECT, text)
    if kind in (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_INK):
        return not_read(Gap.PICTURE, text)
    return comment(_string(raw.FPDFAnnot_GetStringValue, handle, b"T"), text)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")
