"""Finds the pictures, shapes and straight lines (rules) on a PDF page, and rebuilds tables from crossing rules."""

import ctypes
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, repeat
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw

from .layout import Box, Piece, bounding_box
from .text_marks import merged_text, table

THIN, SHORT = 3.0, 5.0
"""In points."""
MIN_FIGURE_SHAPES = 10
MAX_DEPTH = 8
TOLERANCE = 2.5
"""In points. Lines that are closer count as touching, or as one."""
MAX_RULES = 3_000
"""A page with more rules than this is treated as a drawing."""

Cell = tuple[int, int]


class TextObject(NamedTuple):
    handle: Any
    outer: Any
    """The matrix of the form that it lies in."""

    @property
    def box(self) -> Box:
        return _bounds(self.handle, self.outer)


@dataclass
class Drawing:
    texts: list[TextObject] = field(default_factory=list)
    fills: list[Box] = field(default_factory=list)
    """Filled areas, which may lie behind text or over it."""
    pictures: list[Box] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    shapes: list[Box] = field(default_factory=list)
    """Filled or curved paths: parts of a chart or a logo, or letters converted to outlines."""

    @property
    def has_figure(self) -> bool:
        return len(self.shapes) >= MIN_FIGURE_SHAPES

    def turned(self, quarters: int) -> "Drawing":
        boxes = {
            name: [box.turned(quarters) for box in getattr(self, name)] for name in ("pictures", "rules", "shapes")
        }
        return Drawing(**boxes)


def drawing_of(page: Any) -> Drawing:
    drawing = Drawing()
    objects = map(raw.FPDFPage_GetObject, repeat(page.raw), range(raw.FPDFPage_CountObjects(page.raw)))
    _collect(objects, PdfMatrix(), drawing, 0)
    return drawing


def _collect(objects: Iterator[Any], outer: Any, drawing: Drawing, depth: int) -> None:
    for handle in objects:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            drawing.texts.append(TextObject(handle, outer))
        elif kind == raw.FPDF_PAGEOBJ_SHADING:
            drawing.fills.append(_bounds(handle, outer))
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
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
    if filled.value and (drawing.texts or not _is_white(handle)):
        drawing.fills.append(box)
    segments = raw.FPDFPath_CountSegments(handle)
    if stroked.value and (rules := _rules(handle, segments, _matrix(handle).multiply(outer))):
        drawing.rules += rules
    elif segments > 5 or stroked.value:
        drawing.shapes.append(box)


def _is_white(handle: Any) -> bool:
    """Many programs paint the paper first."""
    channels = [ctypes.c_uint() for _ in range(4)]
    return bool(raw.FPDFPageObj_GetFillColor(handle, *channels)) and all(one.value == 255 for one in channels[:3])


def _rules(handle: Any, segments: int, matrix: Any) -> list[Box]:
    """The straight segments of a path. Empty if any segment is curved or slanted."""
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


class Grid:
    def __init__(self, rules: list[Box]) -> None:
        self.box = bounding_box(rules)
        self.borders = [rule for rule in rules if _is_vertical(rule)]
        self._horizontals = [rule for rule in rules if not _is_vertical(rule)]
        self._xs = _distinct([self.box.left, self.box.right, *(rule.centre[0] for rule in self.borders)])
        self._ys = _distinct([self.box.bottom, self.box.top, *(rule.centre[1] for rule in self._horizontals)])

    @property
    def is_table(self) -> bool:
        return len(self._xs) > 2 and len(self._ys) > 2

    def as_table(self, pieces: list[Piece]) -> str:
        """The pieces as a Markdown table. Empty if they do not form one, as in a chart or a page frame."""
        owners = self._owners()
        by_cell: dict[Cell, list[Piece]] = {}
        for piece in pieces:
            x, y = piece.box.centre
            column = min(max(bisect(self._xs, x), 1), len(self._xs) - 1) - 1
            row = len(self._ys) - 1 - min(max(bisect(self._ys, y), 1), len(self._ys) - 1)
            by_cell.setdefault(owners[row, column], []).append(piece)
        if (
            len({row for row, _ in by_cell}) < 2
            or len({column for _, column in by_cell}) < 2
            or _has_unruled_rows(by_cell)
        ):
            return ""
        texts = {cell: " ".join(piece.text for piece in inside) for cell, inside in by_cell.items()}
        rows: list[list[str]] = [[] for _ in self._ys[1:]]
        for cell, owner in owners.items():
            rows[cell[0]].append(texts.get(cell, "") if cell == owner else merged_text(texts.get(owner, "")))
        return table(rows)

    def _owners(self) -> dict[Cell, Cell]:
        """Maps each cell to the first cell of its merged range."""
        owners: dict[Cell, Cell] = {}
        for row, (top, bottom) in enumerate(pairwise(reversed(self._ys))):
            borders = [rule.centre[0] for rule in self.borders if rule.bottom < (top + bottom) / 2 < rule.top]
            horizontals = [rule for rule in self._horizontals if abs(rule.centre[1] - top) <= 2 * TOLERANCE]
            for column, (left, right) in enumerate(pairwise(self._xs)):
                if column and not any(abs(x - left) <= 2 * TOLERANCE for x in borders):
                    owners[row, column] = owners[row, column - 1]
                elif row and not any(rule.left < (left + right) / 2 < rule.right for rule in horizontals):
                    owners[row, column] = owners[row - 1, column]
                else:
                    owners[row, column] = row, column
        return owners


def grids(rules: list[Box]) -> list[Grid]:
    if not 4 <= len(rules) <= MAX_RULES:
        return []
    return [grid for group in _touching(rules) if (grid := Grid(group)).is_table]


def with_tables(pieces: list[Piece], found: list[Grid]) -> list[Piece]:
    """Replaces the pieces inside each grid with one table, at the position of the first."""
    for grid in found:
        inside = [at for at, piece in enumerate(pieces) if grid.box.contains(piece.box) and not piece.text.count("\n")]
        if text := grid.as_table([pieces[at] for at in inside]):
            taken = set(inside)
            rest = [piece for at, piece in enumerate(pieces) if at not in taken]
            pieces = [*rest[: inside[0]], Piece(text, grid.box, alone=True), *rest[inside[0] :]]
    return pieces


def _is_vertical(rule: Box) -> bool:
    return rule.height > rule.width


def _distinct(positions: Iterable[float]) -> list[float]:
    kept: list[float] = []
    for position in sorted(positions):
        if not kept or position - kept[-1] > 2 * TOLERANCE:
            kept.append(position)
    return kept


def _touching(rules: list[Box]) -> Iterator[list[Box]]:
    """Groups rules by vertical and then horizontal overlap, which separates stacked and side-by-side tables."""
    for band in _overlapping(rules):
        for turned in _overlapping([rule.turned(1) for rule in band]):
            yield [rule.turned(3) for rule in turned]


def _overlapping(rules: list[Box]) -> list[list[Box]]:
    groups: list[list[Box]] = []
    reach = float("-inf")
    for rule in sorted(rules, key=lambda rule: rule.bottom):
        if rule.bottom > reach + TOLERANCE:
            groups.append([])
        groups[-1].append(rule)
        reach = max(reach, rule.top)
    return groups


def _has_unruled_rows(by_cell: dict[Cell, list[Piece]]) -> bool:
    """Whether a cell contains several numbers, as in a bank statement with ruled columns but unruled rows."""
    return any(
        sum(not any(map(str.isalpha, piece.text)) and any(map(str.isdigit, piece.text)) for piece in inside) > 1
        for inside in by_cell.values()
    )
