"""What is drawn on a PDF page beside its text: pictures, and straight lines that may rule a table."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, repeat
from typing import Any

from pypdfium2 import PdfMatrix, raw

from .layout import Box

THIN, SHORT = 3.0, 5.0
"""In points."""
SHAPES_OF_A_FIGURE = 10
MAX_DEPTH = 8


@dataclass
class Drawing:
    pictures: list[Box] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    shapes: list[Box] = field(default_factory=list)
    """Filled or curved ones, which make up a chart, a logo, or letters that were turned into outlines."""

    @property
    def has_figure(self) -> bool:
        return len(self.shapes) >= SHAPES_OF_A_FIGURE


def drawing_of(page: Any, quarters: int) -> Drawing:
    drawing = Drawing()
    objects = map(raw.FPDFPage_GetObject, repeat(page.raw), range(raw.FPDFPage_CountObjects(page.raw)))
    _collect(objects, PdfMatrix(), drawing, 0)
    for boxes in (drawing.pictures, drawing.rules, drawing.shapes):
        boxes[:] = [box.turned(quarters) for box in boxes]
    return drawing


def _collect(objects: Iterator[Any], outer: Any, drawing: Drawing, depth: int) -> None:
    for handle in objects:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            continue
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            drawing.pictures.append(_bounds(handle, outer))
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            _add_path(handle, outer, drawing)
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < MAX_DEPTH:
            inner = map(raw.FPDFFormObj_GetObject, repeat(handle), range(raw.FPDFFormObj_CountObjects(handle)))
            _collect(inner, _matrix(handle).multiply(outer), drawing, depth + 1)


def _add_path(handle: Any, outer: Any, drawing: Drawing) -> None:
    box = _bounds(handle, outer)
    narrow, long = sorted((box.width, box.height))
    if narrow <= THIN < SHORT < long:
        drawing.rules.append(box)
        return
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(handle, filled, stroked)
    segments = raw.FPDFPath_CountSegments(handle)
    if stroked.value and (rules := _rules(handle, segments, _matrix(handle).multiply(outer))):
        drawing.rules += rules
    elif segments > 5 or stroked.value:
        drawing.shapes.append(box)


def _rules(handle: Any, segments: int, matrix: Any) -> list[Box]:
    """The lines of a path. None if any is curved or slants."""
    x, y = ctypes.c_float(), ctypes.c_float()
    points = []
    for at in range(segments):
        segment = raw.FPDFPath_GetPathSegment(handle, at)
        if (kind := raw.FPDFPathSegment_GetType(segment)) == raw.FPDF_SEGMENT_BEZIERTO:
            return []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((kind, *matrix.on_point(x.value, y.value)))
    lines = [
        Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
        for (_, x0, y0), (kind, x1, y1) in pairwise(points)
        if kind == raw.FPDF_SEGMENT_LINETO
    ]
    if any(min(line.width, line.height) > 1 for line in lines):
        return []
    return [line for line in lines if max(line.width, line.height) > SHORT]


def _bounds(handle: Any, outer: Any) -> Box:
    sides = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(handle, *sides)
    return Box(*outer.on_rect(*(side.value for side in sides)))


def _matrix(handle: Any) -> Any:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, matrix)
    return PdfMatrix.from_raw(matrix)
