"""Extracts the text of a PDF page as positioned pieces.

PDFium gives plain lines, in which 45 with a superscript 1 is 451 and a table has no columns. Looking up each letter's
position takes ten times as long, so it is done only for lines whose boxes show a gap or a change of baseline.
"""

import ctypes
import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from pypdfium2 import raw

from .layout import Box, Piece, bounding_box
from .pdf_letters import GONE, letters_of
from .text_marks import Look, Run, join_runs

# PDFium has two codes for a hyphen that ends a line, and gives no line end after it.
LINE = re.compile("[^\r\n\x02\ufffe]+[\x02\ufffe]?")
BLANK_ENDS = re.compile(rf"\A[\s{GONE}]+|[\s{GONE}]+\Z")
MAX_LINE_BOXES = 8
"""Some programs draw each letter separately. Only this many boxes of a line, and its last, are looked up."""
SPARSE_RATIO = 0.75
"""A ratio of mean letter width to height. Above it, a line has gaps."""
WIDE_GAP = 1.1
"""In letter heights. Gaps between words are smaller, and gaps between columns larger."""


class Letters(NamedTuple):
    """One letter, or several consecutive ones on the same baseline."""

    text: str
    box: Box
    baseline: float


class Line(NamedTuple):
    start: int
    end: int
    boxes: list[Box]
    """One box for each run of text that was drawn in one operation."""


class PageText:
    def __init__(self, page: Any, quarters: int) -> None:
        """`quarters`: the anticlockwise quarter turns that set the text upright."""
        self.quarters = quarters
        if page.get_rotation() != (clockwise := -quarters % 4 * 90):
            page.set_rotation(clockwise)  # PDFium orders text as the page is shown
        self._page = page.get_textpage()
        self._handle = self._page.raw
        self.text = letters_of(self._page)
        self._numbers = [ctypes.c_double() for _ in range(4)]
        self._rectangle = raw.FS_RECTF()

    def pieces(self, borders: list[Box], rules: list[Box]) -> list[Piece]:
        """A piece never crosses the `borders` of a table's cells. Any of the page's `rules` may strike text out."""
        pieces: list[Piece] = []
        for start, end, boxes in self._lines():
            box = bounding_box(boxes) if len(boxes) > 1 else boxes[0]
            crossed = [border.left for border in borders if _crosses(border, box)] if borders else []
            strikes = [rule for rule in rules if box.bottom < rule.bottom and _strikes(rule, box)] if rules else []
            if crossed or strikes:
                spans: Iterable[tuple[int, int]] = pairwise(range(start, end + 1))
            elif _may_be_uneven(boxes, box, end - start):
                spans = pairwise([start, *self._jumps(start, end, box.height), end])
            else:
                pieces.append(Piece(_restore_hyphen(self.text[start:end].strip()), box))
                continue
            pieces += (_piece(letters, strikes) for letters in _split_at_gaps(list(self._letters(spans)), crossed))
        kept = (piece._replace(text=piece.text.replace(GONE, "")) for piece in pieces) if GONE in self.text else pieces
        return [piece for piece in kept if piece.text]

    def _lines(self) -> Iterator[Line]:
        """Yields the page's lines, rejoining those that PDFium broke at a superscript."""
        pending = None
        for found in LINE.finditer(self.text):
            start, end = found.span()
            if not (boxes := self._boxes(start, end)):
                continue
            if pending and _touches(pending.boxes, boxes[0]):
                pending = Line(pending.start, end, pending.boxes + boxes)
                continue
            if pending:
                yield pending
            pending = Line(start, end, boxes)
        if pending:
            yield pending

    def _boxes(self, start: int, end: int) -> list[Box]:
        box_count = raw.FPDFText_CountRects(self._handle, start, end - start)
        left, top, right, bottom = self._numbers
        boxes = []
        for index in range(box_count) if box_count <= MAX_LINE_BOXES else (*range(MAX_LINE_BOXES), box_count - 1):
            raw.FPDFText_GetRect(self._handle, index, left, top, right, bottom)
            box = Box(left.value, bottom.value, right.value, top.value)
            boxes.append(box.turned(self.quarters) if self.quarters else box)
        return boxes

    def _jumps(self, start: int, end: int, height: float) -> Iterator[int]:
        """The indices of the letters that follow a gap or a change of baseline."""
        origin, handle, (x, y) = raw.FPDFText_GetCharOrigin, self._handle, self._numbers[:2]
        along, across = (y, x) if self.quarters % 2 else (x, y)
        place = level = 0.0
        for at in range(start, end):
            origin(handle, at, x, y)
            if across.value != level or not -height < along.value - place < height:
                yield at
            place, level = along.value, across.value

    def _letters(self, spans: Iterable[tuple[int, int]]) -> Iterator[Letters]:
        x, y = self._numbers[:2]
        between, last = "", None
        for start, end in spans:
            before, text, after = self.text[start:end].partition(BLANK_ENDS.sub("", self.text[start:end]) or "\0")
            between += before
            if not text:
                continue
            first = start + len(before)
            box = self._outline(first, first + len(text) - 1)
            raw.FPDFText_GetCharOrigin(self._handle, first, x, y)
            is_apart = last and "\n" in between and box.left - last.right > 0.12 * max(box.height, last.height)
            space = " " if is_apart or between.strip(f"\r\n{GONE}") else ""
            yield Letters(space + text, box, (y.value, x.value, -y.value, -x.value)[self.quarters])
            between, last = after, box

    def _outline(self, first: int, last: int) -> Box:
        """The box around a range of letters. Its height is the font's, not the glyphs'."""
        boxes = []
        for at in {first, last}:
            raw.FPDFText_GetLooseCharBox(self._handle, at, found := self._rectangle)
            boxes.append(Box(found.left, found.bottom, found.right, found.top))
        return (bounding_box(boxes) if first != last else boxes[0]).turned(self.quarters)


def _crosses(border: Box, line: Box) -> bool:
    return line.left < border.left < line.right and border.bottom < line.top and border.top > line.bottom


def _strikes(rule: Box, line: Box) -> bool:
    within = line.left - line.height < rule.left and rule.right < line.right + line.height
    return within and rule.top < line.top and rule.width > rule.height


def _touches(line: list[Box], box: Box) -> bool:
    if box.left < line[-1].left:
        return False
    last = bounding_box(line)._replace(right=line[-1].right)
    height = max(last.height, box.height)
    beside = abs(box.left - last.right) < height
    return beside and min(last.top, box.top) - max(last.bottom, box.bottom) > -0.3 * height


def _may_be_uneven(boxes: list[Box], whole: Box, letters: int) -> bool:
    """Whether a line may contain columns, superscripts or subscripts. A false positive only costs time."""
    height = whole.height
    if whole.width > SPARSE_RATIO * height * (letters + 1) or len(boxes) > MAX_LINE_BOXES:
        return True
    if len(boxes) == 1:
        return False
    low, high = whole.bottom + 0.28 * height, whole.top - 0.3 * height
    return any(box.bottom > low or box.top < high for box in boxes) or any(
        box.left - last.right > WIDE_GAP * height for last, box in pairwise(boxes)
    )


def _split_at_gaps(letters: list[Letters], borders: list[float]) -> Iterator[list[Letters]]:
    start = 0
    for at, (last, letter) in enumerate(pairwise(letters), 1):
        wide = letter.box.left - last.box.right > WIDE_GAP * max(letter.box.height, last.box.height)
        if wide or any(last.box.centre[0] < border <= letter.box.centre[0] for border in borders):
            yield letters[start:at]
            start = at
    if letters:
        yield letters[start:]


def _piece(letters: list[Letters], strikes: list[Box]) -> Piece:
    # The baseline comes from a large letter, though not the largest, which may be a bullet or a symbol.
    ranked = sorted(letters, key=lambda letter: (letter.box.height, -letter.baseline))
    weights = list(accumulate(sum(map(str.isalnum, letter.text)) + 0.01 for letter in ranked))
    body = ranked[bisect(weights, 0.9 * weights[-1])]
    runs = (Run(letter.text, _look(letter, body, strikes)) for letter in letters)
    return Piece(_restore_hyphen(join_runs(runs).strip()), bounding_box(letter.box for letter in letters))


def _look(letter: Letters, body: Letters, strikes: list[Box]) -> Look:
    height = body.box.height or 1
    for rule in strikes:
        if rule.left < letter.box.centre[0] < rule.right and 0.12 < (rule.centre[1] - letter.baseline) / height < 0.45:
            return Look.STRUCK
    rise, smaller = (letter.baseline - body.baseline) / height, letter.box.height < 0.92 * height
    if not -0.6 < rise < 0.8:
        return Look.PLAIN
    if rise > (0.12 if smaller else 0.25):
        return Look.RAISED
    return Look.LOWERED if smaller and rise < -0.05 else Look.PLAIN


def _restore_hyphen(text: str) -> str:
    """Restores a line-end hyphen. It is kept, since "refur-bishment" cannot be told from "re-sign" there."""
    return f"{text[:-1]}-" if text.endswith(("\x02", "\ufffe", "\xad")) else text
