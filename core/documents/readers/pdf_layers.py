"""Sorts a page's text into layers that are read apart: by the way that it is turned, and by whether it can be seen."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from PIL import ImageChops
from pypdfium2 import raw

from ...text.colours import MIN_CONTRAST, MIN_VISIBLE_POINTS, WHITE, blends_in
from .layout import Box, bounding_box
from .pdf_graphics import Drawing, TextObject

UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
MAX_SLANT = 0.2
"""In quarter turns. Text at another angle, such as a watermark, is read with the upright text."""
RENDERED_SIDE = 1000
MAX_COLOURS_RENDERED = 6
MAX_OVERLAP_TESTS = 200_000
SCAN_SHARE = 0.2
MIN_PAPER_GREY = 140
"""The darkest grey that still counts as paper, of 255."""


class Layer(NamedTuple):
    quarters: int
    """The anticlockwise quarter turns that set it upright."""
    is_hidden: bool


def layers_of(page: Any, drawing: Drawing) -> dict[Layer, list[TextObject]]:
    """The visible layer with the most text comes first."""
    turns, hidden, doubtful = [], set[int](), defaultdict[tuple[int, ...], list[int]](list)
    frame, areas = Box(*page.get_bbox()), [*drawing.fills, *drawing.pictures]
    if len(areas) * len(drawing.texts) > MAX_OVERLAP_TESTS:
        areas = [frame]
    matrix, size, (red, green, blue, alpha) = raw.FS_MATRIX(), ctypes.c_float(), (ctypes.c_uint() for _ in range(4))
    for at, text in enumerate(drawing.texts):
        handle, outer = text
        raw.FPDFPageObj_GetMatrix(handle, matrix)
        raw.FPDFTextObj_GetFontSize(handle, size)
        raw.FPDFPageObj_GetFillColor(handle, red, green, blue, alpha)
        colour = red.value, green.value, blue.value, alpha.value
        along = matrix.a * outer.a + matrix.b * outer.c, matrix.a * outer.b + matrix.b * outer.d
        quarters, is_small, is_faint = _style(*along, size.value, colour)
        turns.append(quarters)
        x, y = outer.on_point(matrix.e, matrix.f)
        is_on_page = frame.left <= x <= frame.right and frame.bottom <= y <= frame.top
        if raw.FPDFTextObj_GetTextRenderMode(handle) in UNPAINTED:
            hidden.add(at)
        elif (is_small or is_faint or areas or not is_on_page) and (box := text.box).area:  # looking it up is slow
            # A font may be drawn at any scale, so a low nominal size shows nothing alone.
            if (is_small and min(box.height, box.width) < MIN_VISIBLE_POINTS) or not box.overlaps(frame):
                hidden.add(at)
            elif is_faint or any(area.contains(box) for area in areas):
                doubtful[colour].append(at)
    if doubtful:
        hidden.update(_without_effect(page, drawing.texts, list(doubtful.values())))
    if hidden:
        hidden -= set(_of_scans(page, drawing, hidden))
    layers = defaultdict[Layer, list[TextObject]](list)
    for at, text in enumerate(drawing.texts):
        layers[Layer(turns[at], at in hidden)].append(text)
    if len(layers) == 1:
        return layers
    lengths = {layer: sum(max(one.box.width, one.box.height) for one in texts) for layer, texts in layers.items()}
    return dict(sorted(layers.items(), key=lambda one: (one[0].is_hidden, -lengths[one[0]])))


@lru_cache(64)
def _style(x: float, y: float, size: float, colour: tuple[int, int, int, int]) -> tuple[int, bool, bool]:
    """Of a text along (x, y): the quarter turns that set it upright, and whether it is small, or faint on white."""
    angle = math.atan2(-y * size, x * size) / math.pi * 2
    quarters = round(angle) % 4 if abs(angle - round(angle)) < MAX_SLANT else 0
    return quarters, abs(size) * math.hypot(x, y) < MIN_VISIBLE_POINTS, colour[3] < 255 or blends_in(colour[:3], WHITE)


@contextmanager
def without(texts: Iterable[TextObject]) -> Iterator[None]:
    """PDFium neither draws nor extracts these meanwhile."""
    handles = [text.handle for text in texts]
    for handle in handles:
        raw.FPDFPageObj_SetIsActive(handle, False)
    try:
        yield
    finally:
        for handle in handles:
            raw.FPDFPageObj_SetIsActive(handle, True)


def is_ink_on_paper(picture: Any) -> bool:
    """Whether it looks like a scanned page: mostly light, but not blank. Small print is only grey at this size."""
    grey = picture.convert("L")
    darkest, lightest = grey.getextrema()
    return bool(lightest - darkest > 40 and sum(grey.histogram()[MIN_PAPER_GREY:]) > 0.7 * grey.width * grey.height)


def _without_effect(page: Any, texts: Sequence[TextObject], groups: list[list[int]]) -> Iterator[int]:
    """The texts without which the page looks the same. Each colour is tried apart, since one may lie on another."""
    whole, last = _Rendering(page), MAX_COLOURS_RENDERED - 1
    for group in filter(None, [*groups[:last], [at for rest in groups[last:] for at in rest]]):
        with without(texts[at] for at in group):
            change = ImageChops.difference(whole.picture, _Rendering(page).picture)
        # Thin strokes are drawn paler than their colour.
        yield from (
            at
            for at in group
            if max(most for _, most in whole.part(texts[at].box, change).getextrema()) < MIN_CONTRAST / 2
        )


def _of_scans(page: Any, drawing: Drawing, hidden: set[int]) -> Iterator[int]:
    """A searchable scan has its own words unseen, on the picture of a page. They repeat what a reader sees."""
    width, height = page.get_size()
    pictures = drawing.pictures if sum(box.area for box in drawing.pictures) > SCAN_SHARE * width * height else []
    on_pictures = [at for at, text in enumerate(drawing.texts) if any(one.contains(text.box) for one in pictures)]
    if 2 * len(hidden.intersection(on_pictures)) > len(on_pictures):
        with without(drawing.texts):
            scan = _Rendering(page)
        if is_ink_on_paper(scan.part(bounding_box(pictures), scan.picture)):
            yield from on_pictures


class _Rendering:
    def __init__(self, page: Any) -> None:
        bitmap = page.render(RENDERED_SIDE / max(page.get_size()), draw_annots=False, may_draw_forms=False)
        self.picture, self._place = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page)

    def part(self, box: Box, picture: Any) -> Any:
        corners = self._place.to_bitmap(box.left, box.top), self._place.to_bitmap(box.right, box.bottom)
        (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
        left, right = (min(max(x, 0), picture.width - 1) for x in (left - 1, right))
        top, bottom = (min(max(y, 0), picture.height - 1) for y in (top - 1, bottom))
        return picture.crop((left, top, right + 1, bottom + 1))
